"""Creating, changing and erasing members."""
