"""The pass or fail outcome of a result, which decides the command's exit status."""

from abc import ABC, abstractmethod

from xentail.errors import InputError


class Outcome(ABC):
    """A result whose truth value is `passed`, so that `assert result` tests it."""

    @property
    @abstractmethod
    def passed(self) -> bool:
        """Whether the command would exit with status 0 for this result."""

    def __bool__(self) -> bool:
        return self.passed


def validate_threshold(threshold: float) -> None:
    """Raise `InputError` unless `threshold` is between 0 and 1."""
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold must be between 0 and 1, not {threshold}")
