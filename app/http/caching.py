"""What an HTTP cache in front of Laurel may keep."""

from flask import Response

SHARED_SECONDS = 5


def share_between_guests(response: Response) -> None:
    """For a reply that anyone without a token would get. Browsers still ask each time."""
    response.headers["Cache-Control"] = f"public, max-age=0, s-maxage={SHARED_SECONDS}"
    response.vary.add("Authorization")
