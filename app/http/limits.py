"""Limits that hold for every request."""

LARGEST_BODY = 2 * 1024 * 1024
DEEPEST_NESTING = 32
LARGEST_FREE_FORM = 16 * 1024
