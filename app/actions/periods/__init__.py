"""Closing periods, and correcting them."""
