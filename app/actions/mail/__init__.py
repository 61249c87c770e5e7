"""Sending mail, and what staff and members decide about it."""
