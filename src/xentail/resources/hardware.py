"""The precision, thread count and device of neural inference."""

from dataclasses import dataclass, field
from functools import cache

from xentail.errors import InputError, validate_choice

PRECISIONS = ("int8", "fp32")
DEVICES = ("cpu", "cuda")


@cache
def count_usable_cores() -> int:
    """Return the number of cores that the CPU affinity and any container quota allow."""
    from loky import cpu_count

    return cpu_count()


@dataclass(frozen=True)
class RuntimeConfig:
    """The options of neural inference.

    Attributes:
        precision: "int8" or "fp32".
        threads: The number of CPU threads.
        device: "cpu" or "cuda".

    Raises:
        InputError: If an option has an invalid value.
    """

    precision: str = "int8"
    threads: int = field(default_factory=count_usable_cores)
    device: str = "cpu"

    def __post_init__(self) -> None:
        validate_choice("precision", self.precision, PRECISIONS)
        validate_choice("device", self.device, DEVICES)
        if self.threads < 1:
            raise InputError(f"threads must be at least 1, not {self.threads}")
