from msgspec import Struct


class Statement(Struct):
    """One thing to say, with the values that it takes. Tables of sentences know it by its class's name."""


Paragraph = list[Statement]
