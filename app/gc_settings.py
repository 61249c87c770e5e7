"""Python's cycle collector, set for a process that reads rows by the thousand."""

import gc


def tune_gc() -> None:
    """Call it once the program is loaded. By default, collecting takes a third of the time of a long read."""
    gc.freeze()
    gc.set_threshold(50_000)
