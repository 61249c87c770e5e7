"""Joining a board, and leaving it."""
