"""Progress of a long command, on standard error."""

import sys
import time
from typing import Self

import click


class ProgressLine:
    """One line for each stage: redrawn on a terminal, and repeated now and then in a log."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._stage, self._unshown, self._next_at = "", "", 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end_stage()

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if stage != self._stage:
            self.end_stage()
            self._stage, self._next_at = stage, 0.0
        self._unshown = f"{stage}: {done:,}" + (f" of {total:,} ({done / total:.0%})" if total else "")
        if time.monotonic() >= self._next_at:
            self._show()

    def _show(self) -> None:
        click.echo("\r" * self._is_terminal + self._unshown, err=True, nl=not self._is_terminal)
        self._unshown, self._next_at = "", time.monotonic() + (0.2 if self._is_terminal else 5)

    def end_stage(self) -> None:
        if self._unshown:
            self._show()
        if self._stage and self._is_terminal:
            click.echo(err=True)
        self._stage = ""
