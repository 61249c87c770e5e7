"""Events from a CSV file: read and check all of it, then write."""
