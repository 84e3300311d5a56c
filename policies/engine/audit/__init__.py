"""The audit bundle, version 1. docs/audit-bundle.md is its specification."""
