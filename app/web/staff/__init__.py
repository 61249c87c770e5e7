"""The staff console, at /staff. Viewers read; admins act."""
