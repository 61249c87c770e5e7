"""The game-board contract: a game declares its own boards and files entries on them."""
