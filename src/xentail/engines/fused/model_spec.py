"""The identity of a checkpoint that a cascade uses."""

import re
from dataclasses import dataclass
from typing import Any

from xentail.errors import InputError
from xentail.labels import Route
from xentail.runtime.cross_encoder import ADAPTER_DIRECTORY

_REPO_ID_PATTERN = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_COMMIT_PATTERN = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class ModelSpec:
    """A three-way NLI checkpoint, pinned because fitted weights depend on its hidden states.

    Attributes:
        name: The model's key in a verdict's `details["models"]`.
        repo_id: The Hugging Face repository.
        revision: The repository's commit hash.
        hidden_size: The size of the pooled hidden state.
        route: The model's input: `DIRECT` for the original pair, or `ENGLISH`.
        display_name: The model's name in a verdict's reasons, such as "English model".
        adapter: The name of the shipped adapter that is applied to the checkpoint, if any.
    """

    name: str
    repo_id: str
    revision: str
    hidden_size: int
    route: Route
    display_name: str
    adapter: str | None = None

    @classmethod
    def from_dict(cls, values: object, location: str) -> ModelSpec:
        """Parse an entry of a model file.

        Args:
            values: The decoded JSON value.
            location: Its path in the file, for error messages.

        Raises:
            InputError: If a field is missing or invalid.
        """
        match values:
            case {
                "name": str(name),
                "repo_id": str(repo_id),
                "revision": str(revision),
                "hidden_size": int(hidden_size),
                "route": Route.DIRECT | Route.ENGLISH as route,
                "display_name": str(display_name),
                **optional_values,
            } if hidden_size > 0:
                if not _REPO_ID_PATTERN.fullmatch(repo_id):
                    raise InputError(f"{location}.repo_id is {repo_id!r}; expected 'owner/name'")
                if not _COMMIT_PATTERN.fullmatch(revision):
                    raise InputError(f"{location}.revision is {revision!r}; expected a commit hash")
                adapter = optional_values.get("adapter")
                if adapter not in (None, *(path.stem for path in ADAPTER_DIRECTORY.iterdir())):
                    raise InputError(f"{location}.adapter is {adapter!r}, which is not installed")
                return cls(
                    name, repo_id, revision, hidden_size, Route(route), display_name, adapter
                )
        raise InputError(
            f"{location} must have the strings name, repo_id, revision and display_name, "
            "a positive hidden_size, and the route 'direct' or 'english'"
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the entry for a model file."""
        return {
            "name": self.name,
            "repo_id": self.repo_id,
            "revision": self.revision,
            "hidden_size": self.hidden_size,
            "route": self.route.value,
            "display_name": self.display_name,
            "adapter": self.adapter,
        }
