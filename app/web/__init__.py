"""Server-rendered pages: the staff console and the public board."""
