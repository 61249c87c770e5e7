"""Laurel: campaign leaderboards that rank live, close on time and pay each prize once."""

import sys

# Here, because every way in passes it before any module asks for `fcntl` or `resource`.
if sys.platform == "win32":
    sys.exit("Laurel does not run on Windows itself. Use WSL 2: run `wsl --install`, then start it there.")
