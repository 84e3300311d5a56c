"""The System One protocol, for extensions and SDKs that were written for Jev."""
