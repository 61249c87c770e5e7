"""A community's settings, keys and staff."""
