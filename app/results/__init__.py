"""Frozen results: periods, revisions, archives and payouts."""
