"""Exception types. Each message names the cause and, where there is one, the fix."""

from collections.abc import Collection


class XentailError(Exception):
    """Base class of every exception that xentail raises."""


class InputError(XentailError, ValueError):
    """A text, file or option is invalid or exceeds a limit."""


class SetupError(XentailError):
    """A model, program, optional dependency or device is missing or corrupt."""


class TranslationError(XentailError):
    """A translator failed or rejected a request."""


def validate_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Check that an option has one of its allowed values.

    Args:
        name: The option's name in the error message.
        value: The value to check.
        choices: The allowed values.

    Raises:
        InputError: If `value` is not in `choices`.
    """
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
