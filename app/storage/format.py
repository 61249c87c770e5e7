"""The version of the stored format. A process that finds a newer one stops writing."""

from app.errors import UnavailableError
from app.storage.connection import database

FORMAT = 3
COLLECTION = "format"


def check_format() -> None:
    if stored := database()[COLLECTION].find_one({"_id": "laurel"}):
        refuse_newer(stored["version"])


def refuse_newer(version: int) -> None:
    """Structs drop the fields that they do not know, so an older process would act by the wrong rules."""
    if version > FORMAT:
        raise UnavailableError(too_new("The database", version), "PROCESS_OUTDATED")


def too_new(subject: str, version: int) -> str:
    return f"{subject} has format {version}, and this Laurel knows formats up to {FORMAT}. Upgrade Laurel."
