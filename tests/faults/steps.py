"""The steps of an action, and traps that kill or stop whichever process next completes one.

A step is a write or a commit that MongoDB has answered, such as "closing: insert periods #1". Steps are
learnt by watching the driver, so one that is added to the engine is tried without being listed here.
"""

import os
import threading
from collections import Counter
from contextlib import suppress
from functools import wraps

from pymongo import monitoring

WRITES = {"insert", "update", "delete", "findAndModify", "bulkWrite", "commitTransaction"}


class Traps:
    """They are files, since a process may die while it holds a lock."""

    def __init__(self, folder):
        self._folder, self._sprung = folder, folder / "sprung"

    def set(self, step, signal):
        self._sprung.unlink(missing_ok=True)
        draft = self._folder / "draft"
        draft.write_text(str(int(signal)))
        draft.rename(self._folder / step)

    def victim(self):
        """The id of the process that has sprung the trap, if one has."""
        return int(self._sprung.readlink().name) if self._sprung.is_symlink() else None

    def steps_of(self, action):
        """Those of the action's longest undisturbed run so far."""
        with suppress(FileNotFoundError):
            runs = (self._folder / action).read_text().split("\n")
            return max((run.split("|")[:-1] for run in runs), key=len)
        return []

    def tread(self, step):
        mine = self._folder / str(os.getpid())
        with suppress(FileNotFoundError):
            (self._folder / step).rename(mine)
            signal = int(mine.read_text())
            self._sprung.symlink_to(mine)
            os.kill(os.getpid(), signal)

    def note_run(self, action, steps):
        with (self._folder / action).open("a") as runs:
            runs.write("".join(f"{step}|" for step in steps) + "\n")


class _Run(threading.local):
    action = None


class StepWatcher(monitoring.CommandListener):
    def __init__(self, traps):
        self._traps, self._run = traps, _Run()

    def watching(self, action, function):
        @wraps(function)
        def watched(*arguments, **keywords):
            run = self._run
            run.action, run.steps, run.counts, run.is_disturbed = action, [], Counter(), False
            try:
                result = function(*arguments, **keywords)
            finally:
                run.action = None
            if run.steps and not run.is_disturbed:
                self._traps.note_run(action, run.steps)
            return result

        return watched

    def started(self, event):
        target = event.command[event.command_name]
        self._run.command = (
            f"{event.command_name} {target}" if isinstance(target, str) else event.command_name
        )

    def succeeded(self, event):
        run = self._run
        if run.action and event.command_name in WRITES:
            run.counts[run.command] += 1
            run.steps.append(f"{run.action}: {run.command} #{run.counts[run.command]}")
            self._traps.tread(run.steps[-1])

    def failed(self, event):
        self._run.is_disturbed = True
