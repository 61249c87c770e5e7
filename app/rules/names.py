"""When two names are the same name."""

from unicodedata import category, normalize

# Only the accents of European scripts go, since other marks, such as Hindi's, are vowels.
_ACCENTLESS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans(
    {
        "ø": "o",
        "ł": "l",
        "đ": "d",
        "ð": "d",
        "ħ": "h",
        "\N{LATIN SMALL LETTER DOTLESS I}": "i",
        "æ": "ae",
        "œ": "oe",
        "þ": "th",
    }
)

# Fillers, the blank Braille cell and variation selectors, which Unicode does not class as format characters.
_BLANKS = {0x34F, 0x115F, 0x1160, 0x2800, 0x3164, 0xFFA0, *range(0xFE00, 0xFE10)}


def visible(name: str) -> str:
    """Without the characters that show as nothing, such as a zero-width space."""
    return "".join(each for each in name if category(each) != "Cf" and ord(each) not in _BLANKS)


def caseless(name: str) -> str:
    """Letter case does not count, nor whether an accent is saved with its letter or after it."""
    if name.isascii():
        return name.lower()
    # Folding would turn ß into ss, but Groß and Gross are two names.
    return normalize("NFC", "ß".join(map(str.casefold, name.replace("ẞ", "ß").split("ß"))))


def name_key(name: str) -> str:
    """Equal for two spellings of one member's name. Nor do the kind and the number of spaces count."""
    return " ".join(caseless(name).split())


def search_key(text: str) -> str:
    """Looser than `name_key`, for searching and masking: ß matches ss."""
    return " ".join(normalize("NFC", text.casefold()).split())


def accentless_key(text: str) -> str:
    """Looser still, for a search box: `catlin` is `Cätlin`, and `lukasz` is `Łukasz`."""
    return normalize("NFC", normalize("NFKD", search_key(text)).translate(_ACCENTLESS))
