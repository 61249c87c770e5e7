"""A member's picture as a small JPEG that holds its pixels and nothing else: no place, time or device."""

from io import BytesIO

from PIL import Image, ImageOps

from app.errors import InvalidError

LARGEST_PHOTO = 10 * 2**20
LONGEST_SIDE = 1_600
FORMATS = ("JPEG", "PNG", "WEBP")
MOST_PIXELS = 25_000_000
MOST_JPEG_PIXELS = 65_000_000
"""A JPEG is scaled down as it is decoded."""


def reencoded(upload: bytes) -> bytes:
    if len(upload) > LARGEST_PHOTO:
        raise photo_too_large()
    try:
        with Image.open(BytesIO(upload), formats=FORMATS) as picture:
            most = MOST_JPEG_PIXELS if picture.format in ("JPEG", "MPO") else MOST_PIXELS
            # Only its header has been read so far.
            if picture.width * picture.height > most:
                raise _too_many_pixels()
            picture.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
            picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_many_pixels() from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise InvalidError("The photo must be a whole JPEG, PNG or WebP picture.", "NOT_A_PICTURE") from None
    plain, file = Image.new("RGB", upright.size, "white"), BytesIO()
    plain.paste(upright, mask=upright)
    plain.save(file, "JPEG", quality=80)
    return file.getvalue()


def photo_too_large() -> InvalidError:
    return InvalidError("The photo is larger than 10 MB.", "PHOTO_TOO_LARGE")


def _too_many_pixels() -> InvalidError:
    return InvalidError("The photo has too many pixels. Send a smaller one.", "TOO_MANY_PIXELS")
