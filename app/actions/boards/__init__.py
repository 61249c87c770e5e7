"""Creating, editing and deleting boards of each kind."""
