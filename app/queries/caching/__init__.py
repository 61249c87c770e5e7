"""What is kept for readers, in a process or in the database."""
