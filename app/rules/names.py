"""When two names are the same name."""

from unicodedata import normalize


def folded(name: str) -> str:
    """Letter case does not count, nor whether an accent is saved with its letter or after it."""
    return normalize("NFC", name.casefold())
