from concurrent.futures import ThreadPoolExecutor
from threading import Barrier


def at_once(*calls):
    """Start every call at the same moment, each in its own thread, and return their results."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))
