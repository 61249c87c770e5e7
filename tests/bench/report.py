"""One line of the benchmark's report."""

from typing import NamedTuple


class Line(NamedTuple):
    work: str
    figures: str
    verdict: str = ""

    def __str__(self):
        return f"| {self.work} | {self.figures} | {self.verdict} |"


def at_least(ratio, target, of):
    return f"{ratio:.2f} x {of}; at least {target}: {'met' if ratio >= target else 'MISSED'}"


def at_most(ratio, target, of):
    return f"{ratio:.2f} x {of}; at most {target}: {'met' if ratio <= target else 'MISSED'}"


def served(figures):
    return f"{figures.rate:,.0f}/s, median {figures.median_ms:.1f} ms, p99 {figures.p99_ms:.0f} ms"
