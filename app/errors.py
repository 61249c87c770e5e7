"""Why Laurel refuses something. Each contract maps these to its own wire shape."""


class LaurelError(Exception):
    """`detail` names the cause and the mend; `code` is for programs to branch on."""

    code = "ERROR"

    def __init__(self, detail: str, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code


class InvalidError(LaurelError):
    code = "VALIDATION_FAILED"


class UnauthenticatedError(LaurelError):
    code = "AUTH_API_KEY_INVALID"


class ForbiddenError(LaurelError):
    code = "AUTH_PERMISSION_REQUIRED"


class NotFoundError(LaurelError):
    code = "NOT_FOUND"


class ConflictError(LaurelError):
    code = "CONFLICT"


class RateLimitedError(LaurelError):
    code = "RATE_LIMITED"

    def __init__(self, detail: str, retry_after_seconds: int) -> None:
        super().__init__(detail)
        self.retry_after_seconds = retry_after_seconds


class UnavailableError(LaurelError):
    code = "UNAVAILABLE"


class SetupError(LaurelError):
    """Laurel cannot start as it is configured."""
