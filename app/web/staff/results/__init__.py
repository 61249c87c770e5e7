"""Closed periods, and explaining or correcting them."""
