"""One adapter for each wire contract. None holds a ranking, calendar or prize rule."""
