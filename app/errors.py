"""Why Laurel refuses something, or warns of it: values, which each surface puts into its own words."""

from collections.abc import Callable


class Field(tuple[str | int, ...]):
    """The path to an input, in the engine's names: `Field("prize_rows", 2, "coins")`."""

    def __new__(cls, *steps: str | int) -> "Field":
        return super().__new__(cls, steps)

    def __str__(self) -> str:
        """As JSON would name it: `prizeRows[2].coins`."""
        steps = (f"[{step}]" if isinstance(step, int) else f".{_camel_case(step)}" for step in self)
        return "".join(steps).removeprefix(".")


class Message:
    """A code, parameters, and the usual sentence for them. The parameter `field` is the input at fault."""

    code = "ERROR"

    def __init__(self, sentence: str, code: str | None = None, /, **params: object) -> None:
        self.sentence, self.code, self.params = sentence, code or self.code, params

    @property
    def detail(self) -> str:
        return self.worded(str)

    def worded(self, name: Callable[[Field], str], sentence: str | None = None) -> str:
        """With a surface's own names for fields and, if it has one, its own sentence."""
        params = {key: name(each) if isinstance(each, Field) else each for key, each in self.params.items()}
        # A sentence without parameters may quote a user, whose braces must stay text.
        return (sentence or self.sentence).format_map(params) if params else sentence or self.sentence


class LaurelError(Message, Exception):
    def __str__(self) -> str:
        return self.detail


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
    retry_after_seconds = 2


class SetupError(LaurelError):
    """Laurel cannot start as it is configured."""


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.title, others))
