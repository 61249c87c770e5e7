class BrokenPromiseError(AssertionError):
    pass


class Check:
    """A subclass is named in a failure by its docstring."""

    outlives_restores = False

    def after(self, step):
        raise NotImplementedError

    def require(self, condition, otherwise):
        if not condition:
            raise BrokenPromiseError(f"{self.__doc__}\n{otherwise}")


class Embargo:
    """The periods that must give nothing until a person has approved, each with the cause."""

    def __init__(self):
        self._causes = {}

    def add(self, period, cause):
        self._causes[period.id] = cause

    def lift(self, period):
        self._causes.pop(period.id, None)

    def breaches(self, step):
        if step.act == "approve":
            self.lift(step.details.period)
        return [
            f"{name} got {dict(amounts)} in {period} unapproved, though {self._causes[period.id]}."
            for period, name, amounts in step.gifts()
            if period.id in self._causes
        ]
