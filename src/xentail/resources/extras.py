"""Checks for optional dependencies, which run when a feature is first used."""

from importlib.util import find_spec

from xentail.errors import SetupError


def require_extra(extra: str, *modules: str) -> None:
    """Raise `SetupError` unless `modules`, which the package extra `extra` installs, exist."""
    for module in modules:
        if find_spec(module) is None:
            raise SetupError(
                f"{module} is not installed. In xentail's source directory, "
                f'run: pip install ".[{extra}]"'
            )
