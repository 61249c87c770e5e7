"""Approving, sending and stocking prizes."""
