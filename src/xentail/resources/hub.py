"""Model files from the Hugging Face hub or from a local directory."""

import hashlib
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from xentail.errors import SetupError

logger = logging.getLogger(__name__)

# The hub client passes its timeouts to `select`, which overflows above about 24 days.
MAX_TIMEOUT_SECONDS = 86_400


def fetch_model(name: str, patterns: Sequence[str], revision: str | None = None) -> Path:
    """Return a directory with a model's files, downloading them if necessary.

    This contacts the hub, so call it only to build something that is then cached.

    Args:
        name: A repository id, or a local directory, which is returned unchanged.
        patterns: Glob patterns of the files to download.
        revision: A commit hash. The default is the main branch.

    Returns:
        The directory. That of a download is named after its commit hash.

    Raises:
        SetupError: If the download fails.
    """
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import constants, snapshot_download

    # The environment's values take precedence over the arguments of `snapshot_download`.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT_SECONDS)
    logger.info("Fetching %s from the Hugging Face hub", name)
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
    except Exception as error:  # The client does not wrap its transport's errors.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        message = f"{name} is not a directory and could not be downloaded: {cause}"
        raise SetupError(message) from error


def create_build_name(name: str, *context: object) -> str:
    """Return a directory name for a build of the model `name`.

    The name changes with `context`, and with the files of a local model.
    """
    source, identity = Path(name), repr(name)
    if source.is_dir():
        source = source.resolve()
        files = [(path, path.stat()) for path in sorted(source.iterdir()) if path.is_file()]
        identity = repr([(str(path), stat.st_size, stat.st_mtime_ns) for path, stat in files])
    digest = hashlib.sha256(f"{identity}{context}".encode()).hexdigest()[:10]
    return re.sub(r"[^\w.-]", "", source.name)[:60] + f"-{digest}"
