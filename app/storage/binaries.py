"""MongoDB's programs, installed once from conda-forge into the user's cache folder."""

import fcntl
import subprocess
import sys
from pathlib import Path

import platformdirs

from app.errors import SetupError

PACKAGE = "mongodb 8.0.*"


def mongodb_program(name: str) -> Path:
    """The path of `mongod` or `mongos`."""
    cache = platformdirs.user_cache_path("laurel")
    prefix = cache / "mongodb-8.0"
    if not (prefix / "installed").exists():
        try:
            _install_once(prefix)
        except (OSError, subprocess.CalledProcessError) as error:
            cause = getattr(error, "stderr", None) or str(error)
            raise SetupError(
                f"MongoDB could not be installed from conda-forge into {cache}: "
                f"{cause.strip().splitlines()[-1]}\n"
                "To use a server of your own, set LAUREL_MONGODB_URI to a MongoDB 8 replica set."
            ) from None
    return prefix / "bin" / name


def _install_once(prefix: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            print("Installing MongoDB 8.0 from conda-forge (110 MB, once)...", file=sys.stderr)
            # In a process of its own: the installer's threads and memory should not stay in a server.
            command = [sys.executable, "-P", "-m", __name__, str(prefix)]
            subprocess.run(command, check=True, capture_output=True, text=True)
            (prefix / "installed").touch()


async def _install(prefix: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"],
        [PACKAGE],
        gateway=rattler.Gateway(cache_dir=prefix.parent / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=prefix.parent / "packages", show_progress=False)


if __name__ == "__main__":
    import asyncio

    asyncio.run(_install(Path(sys.argv[1])))
