"""Communities, their credentials, members, roles, tags and user fields."""
