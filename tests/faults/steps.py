"""The steps of an action, and traps that kill or stop whichever node next completes one.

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
SCHEMA_CHANGES = {"collMod", "createIndexes", "dropIndexes"}


class Traps:
    """They are files, since a process may die while it holds a lock. Each springs once."""

    def __init__(self, folder):
        self._folder, self._sprung = folder, folder / "sprung"
        self._sprung.mkdir(parents=True, exist_ok=True)

    def set(self, step, signal):
        draft = self._folder / "draft"
        draft.write_text(str(int(signal)))
        draft.rename(self._folder / step)

    def disarm(self, step):
        """Returns whether the trap was still set."""
        with suppress(FileNotFoundError):
            (self._folder / step).unlink()
            return True
        return False

    def is_set(self, step):
        return (self._folder / step).exists()

    def sprung(self):
        """The process group, signal and step of each trap that has sprung since the last call."""
        found = []
        for note in list(self._sprung.iterdir()):
            pid, signal, step = note.name.split(" ", 2)
            found.append((int(pid), int(signal), step))
            note.unlink()
        return found

    def steps_of(self, action):
        """Those of the action's runs so far."""
        with suppress(FileNotFoundError):
            runs = (self._folder / action).read_text().split("\n")
            return sorted({step for run in runs for step in run.split("|")[:-1]})
        return []

    def tread(self, step):
        with suppress(FileNotFoundError):
            signal = int((self._folder / step).read_text())
            (self._folder / step).rename(self._sprung / f"{os.getpgrp()} {signal} {step}")
            os.killpg(0, signal)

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
            if run.action:
                return function(*arguments, **keywords)
            run.action, run.steps, run.counts, run.is_disturbed = action, [], Counter(), False
            try:
                result = function(*arguments, **keywords)
            finally:
                run.action = None
            # After a conflict it took some steps again, so only the first of each kind is sure to recur.
            if steps := [step for step in run.steps if step.endswith("#1") or not run.is_disturbed]:
                self._traps.note_run(action, steps)
            return result

        return watched

    @property
    def action(self):
        """The one that this thread is in."""
        return self._run.action

    def reach(self, step):
        """A step that is no write."""
        if step not in self._run.steps:
            self._run.steps.append(step)
            self._traps.tread(step)

    def started(self, event):
        target = event.command[event.command_name]
        self._run.command = (
            f"{event.command_name} {target}" if isinstance(target, str) else event.command_name
        )

    def succeeded(self, event):
        run = self._run
        if run.action and event.command_name in WRITES | SCHEMA_CHANGES:
            run.counts[run.command] += 1
            run.steps.append(f"{run.action}: {run.command} #{run.counts[run.command]}")
            self._traps.tread(run.steps[-1])
            self._traps.tread(f"{run.action}: write {len(run.steps)}")

    def failed(self, event):
        self._run.is_disturbed = True
