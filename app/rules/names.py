"""When two names are the same name."""

from unicodedata import normalize


def caseless(name: str) -> str:
    """Letter case does not count, nor whether an accent is saved with its letter or after it."""
    # Folding would turn ß into ss, but Groß and Gross are two names.
    return normalize("NFC", "ß".join(map(str.casefold, name.replace("ẞ", "ß").split("ß"))))


def name_key(name: str) -> str:
    """Equal for two spellings of one member's name. Nor do the kind and the number of spaces count."""
    return " ".join(caseless(name).split())


def search_key(text: str) -> str:
    """Looser than `name_key`, for searching and masking: ß matches ss."""
    return " ".join(normalize("NFC", text.casefold()).split())
