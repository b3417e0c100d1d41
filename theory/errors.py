"""The reasons for which a well-formed question gets no answer."""


class NoTheory(ValueError):
    """There is no prediction. The message says why."""


class Inseparable(NoTheory):
    """A fit has no solution at this load, so there are no weights."""


class ConvergenceError(RuntimeError):
    """A solver did not reach its tolerance."""
