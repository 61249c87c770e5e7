"""Background work. What is due is stored in MongoDB; the scheduler only supplies the ticks."""
