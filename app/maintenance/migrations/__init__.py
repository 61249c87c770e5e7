"""The steps from each format to the next. `migrate.py` gives their order."""
