"""The files in a built model's directory, and the manifest that describes them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from xentail.errors import SetupError
from xentail.resources.integrity import verify_checksums, write_checksums

# Increase this when the graph, its calibration or the directory's layout changes.
BUILD_VERSION = 6
REVISION_LENGTH = 12

TOKENIZER_FILE = "tokenizer.model"
EMBEDDINGS_FILE = "embeddings.npy"
GRAPH_FILE = "graph.onnx"
WEIGHTS_FILE = "weights.safetensors"  # For a GPU, in place of the embeddings and the graph.
MANIFEST_FILE = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    """The description of a built model.

    Attributes:
        revision: The checkpoint's abbreviated commit hash, or a digest of its local files.
        max_sequence_length: The longest token sequence that the model accepts.
        labels: A classifier's labels in output order. Empty for a sentence encoder.
        backend: The library that runs the graph.
        precision: The precision that the build selected, which may differ from the requested one.
        float_type: The type of the operations that are not quantized, "f32", "bf16" or "f16".
    """

    revision: str
    max_sequence_length: int
    labels: list[str]
    backend: str
    precision: str
    float_type: str


def write_manifest(directory: Path, manifest: Manifest) -> None:
    """Complete the build in `directory` by writing its manifest and checksums."""
    (directory / MANIFEST_FILE).write_text(json.dumps(asdict(manifest)))
    write_checksums(directory, exclude=[EMBEDDINGS_FILE])  # Its rows are verified on lookup.


def read_manifest(directory: Path) -> Manifest:
    """Read the manifest in `directory`.

    Raises:
        SetupError: If the manifest is missing or corrupt.
    """
    verify_checksums(directory, [MANIFEST_FILE])
    return Manifest(**json.loads((directory / MANIFEST_FILE).read_bytes()))


@contextmanager
def wrap_model_errors(directory: Path) -> Iterator[None]:
    """Convert errors from loading or running the model in `directory` to `SetupError`."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise SetupError(
            f"The model in {directory} cannot run: {cause}. "
            "If it is corrupt, delete that directory, and the model will be built again."
        ) from error
