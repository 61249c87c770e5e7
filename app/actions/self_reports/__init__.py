"""Scores that members report, and their review."""
