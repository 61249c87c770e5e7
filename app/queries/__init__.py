"""Reads that span features. Nothing here changes data."""
