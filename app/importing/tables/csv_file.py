"""A CSV file as rows of text."""

import csv
from collections import deque
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

from app.errors import InvalidError
from app.importing.problems import Option

SEPARATORS = ",;\t|"
LONGEST_LINE = 100_000
TALLEST_HEADER = 20


class CsvGrid:
    name, is_hidden = "", False
    hidden_lines: Container[int] = ()

    def __init__(self, path: Path, encoding: str, separator: str) -> None:
        self._path, self._encoding, self.separator = path, encoding, separator

    def rows(self, first_line: int) -> Iterator[tuple[int, list[str]]]:
        lines, line = islice(self._lines(), first_line - 1, None), first_line
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                yield line, list(map(str.strip, row))
                line = first_line + reader.line_num
        except csv.Error as error:
            raise InvalidError(f"Line {line}: a quotation mark is out of place ({error}).") from None

    def candidates(self) -> Iterator[tuple[int, list[str]]]:
        """Each is read afresh, so that a stray quotation mark in a title does not swallow the header."""
        lines = self._lines()
        window = deque(islice(lines, TALLEST_HEADER))
        for line in count(1):
            if not window:
                return
            with suppress(csv.Error):
                row = next(csv.reader(window, delimiter=self.separator, skipinitialspace=True))
                yield line, list(map(str.strip, row))
            window.popleft()
            window.extend(islice(lines, 1))

    def _lines(self) -> Iterator[str]:
        with self._path.open(encoding=self._encoding, newline="") as file:
            for number in count(1):
                try:
                    line = file.readline(LONGEST_LINE + 1)
                except UnicodeError as error:
                    raise self._undecodable(error, number) from None
                if not line:
                    return
                if len(line) > LONGEST_LINE:
                    raise InvalidError(f"Line {number}: it is longer than {LONGEST_LINE:,} characters.")
                yield line

    def _undecodable(self, error: UnicodeError, line: int) -> InvalidError:
        if isinstance(error, UnicodeDecodeError):
            # Decoding runs ahead of reading, by a block.
            line += error.object[: error.start].count(b"\n")
        return InvalidError(
            "Line {line}: this is not {encoding} text. Save the file as CSV in UTF-8. "
            "Or use {western} for Excel's CSV on Windows, or {unicode} for its Unicode Text.",
            line=line,
            encoding=self._encoding.removesuffix("-sig"),
            western=Option("encoding", "cp1252"),
            unicode=Option("encoding", "utf-16"),
        )
