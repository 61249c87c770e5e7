"""Members, their scores, roles and tags."""
