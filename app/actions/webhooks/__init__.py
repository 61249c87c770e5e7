"""Registering webhooks, and sending to them."""
