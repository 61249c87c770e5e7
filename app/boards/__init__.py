"""Board definitions, their audiences and their periods."""
