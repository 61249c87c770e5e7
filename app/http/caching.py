"""What an HTTP cache in front of Laurel may keep: for a few seconds, what any guest would get."""

from flask import Response, g

SHARED_SECONDS = 5


def share_between_guests() -> None:
    """Call it if the reply depends only on the address and on the headers that it names in `Vary`."""
    g.is_shared = True


def add_cache_control(response: Response) -> Response:
    if "Cache-Control" in response.headers:
        return response
    if response.status_code in (200, 304) and "is_shared" in g:
        # Browsers still ask each time.
        response.headers["Cache-Control"] = f"public, max-age=0, s-maxage={SHARED_SECONDS}"
        response.vary.add("Authorization")
    else:
        response.headers.add("Cache-Control", "no-store")
    return response
