"""Files of members and of entries, and the people whom any file names."""
