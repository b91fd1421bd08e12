"""Cross-lingual textual entailment: decides whether one text follows from another."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xentail.errors import InputError, SetupError, TranslationError, XentailError

if TYPE_CHECKING:
    from xentail.datatypes import Pair, Verdict
    from xentail.documents import check, check_log, diff
    from xentail.judge import Judge

__version__ = "0.5.0"
__all__ = [
    "InputError",
    "Judge",
    "Pair",
    "SetupError",
    "TranslationError",
    "Verdict",
    "XentailError",
    "check",
    "check_log",
    "diff",
]

# Imported on first access, so that `import xentail` and `xentail --help` start quickly.
_MODULES_BY_NAME = {
    "Judge": "judge",
    "Pair": "datatypes",
    "Verdict": "datatypes",
    "check": "documents",
    "check_log": "documents",
    "diff": "documents",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES_BY_NAME:
        raise AttributeError(f"module 'xentail' has no attribute {name!r}")
    return getattr(import_module(f"xentail.{_MODULES_BY_NAME[name]}"), name)
