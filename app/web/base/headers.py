"""Security headers. Pages hold no inline script or style, so the policy allows neither."""

from collections.abc import Sequence

from flask import Response


def protect(
    response: Response, *, framed_by: Sequence[str] = (), images_from: Sequence[str] = ()
) -> Response:
    """Both take sources as a content security policy writes them, and the caller vouches for them."""
    policy = {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "img-src": ["'self'", *images_from],
        "connect-src": ["'self'"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": framed_by or ["'none'"],
    }
    response.headers["Content-Security-Policy"] = "; ".join(
        " ".join([directive, *sources]) for directive, sources in policy.items()
    )
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
