"""What is wrong with a file, as values that can be stored and then worded for whoever reads them."""

from collections.abc import Callable
from typing import Self

from msgspec import Struct

from app.errors import Field, InvalidError, LaurelError

_FLAGS = {"columns": "column", "values": "value"}


class Option(Field):
    """A part of a mapping, and perhaps a value for it: `Option("columns", "user", "Email")`."""

    def __str__(self) -> str:
        """As the command takes it: `--column user=Email`."""
        name, *value = map(str, self)
        return f"--{_FLAGS.get(name, name).replace('_', '-')} {'='.join(value)}".rstrip()


class Problem(Struct, frozen=True):
    line: int | None
    """None for a problem of the whole file."""
    code: str
    sentence: str
    texts: dict[str, str]
    options: dict[str, tuple[str, ...]]
    about: tuple[str, ...] = ()
    """What its row calls its member."""

    @classmethod
    def of(cls, line: int | None, error: LaurelError) -> Self:
        params = error.params.items()
        options = {name: tuple(map(str, each)) for name, each in params if isinstance(each, Option)}
        texts = {name: str(each) for name, each in params if name not in options}
        return cls(line, error.code, error.sentence, texts, options)

    def as_error(self) -> InvalidError:
        options = {key: Option(*steps) for key, steps in self.options.items()}
        return InvalidError(self.sentence, self.code, **self.texts, **options)

    def worded(self, name: Callable[[Field], str] = str) -> str:
        return self.as_error().worded(name)


def extended(error: LaurelError, sentence: str, **params: object) -> LaurelError:
    """The same error within a longer sentence, in which `{}` stands for its own."""
    own = error.sentence if error.params else error.sentence.replace("{", "{{").replace("}", "}}")
    return type(error)(sentence.replace("{}", own), error.code, **error.params, **params)
