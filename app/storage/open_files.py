"""The limit on open files, which a process passes on to those that it starts. macOS begins with 256."""

import resource
from contextlib import suppress

# macOS reports no hard limit, but refuses more than its kernel allows, which is at least this.
OPEN_MAX = 10_240


def allow_open_files(wanted: int) -> int:
    """Raise this process's limit as near to `wanted` as the system lets it, and return how near that is."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    for limit in (most, min(most, OPEN_MAX)):
        if limit > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
                return limit
    return soft
