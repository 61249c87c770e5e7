"""One check for each promise. A check is shown every step, and remembers what it needs."""
