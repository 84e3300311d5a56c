"""The statistics of review. docs/review.md explains each figure."""
