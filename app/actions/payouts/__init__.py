"""Paying winners, and what people decide about payouts."""
