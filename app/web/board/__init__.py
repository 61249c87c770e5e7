"""The public board: the page that members and guests see, alone or inside another site."""
