"""Batch scoring of a directory on a Ray cluster.

Readers split each file into shards, and workers write one output file per shard. The file is
written atomically, and its name depends only on its rows and the judge's settings. A retried or
resumed shard is therefore neither lost nor duplicated.
"""

import logging
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from xentail.batch import BatchTotals
from xentail.batch.checkpoint import lock_partial_path
from xentail.config import JudgeConfig
from xentail.errors import InputError, SetupError
from xentail.formats import ReadOptions
from xentail.resources.extras import require_extra
from xentail.resources.progress import ProgressBar
from xentail.resources.storage import copy_permissions

logger = logging.getLogger(__name__)

_HIDDEN_PREFIXES = (".", "_")
# README.md and LICENSE-MIT match. Data files such as license_claims.jsonl do not.
_DOCUMENTATION_NAME = re.compile(
    r"(readme|licen[cs]e)([-_][^.]*)?(\.[a-z]{2}(?=\.)|\.\d+)*(\.(md|markdown|txt|rst|html|pdf))?",
    re.IGNORECASE,
)


def judge_directory(
    address: str,
    source: Path,
    output: Path,
    config: JudgeConfig,
    options: ReadOptions,
    *,
    resume: bool = False,
) -> BatchTotals:
    """Score the pair files under `source`, and create the directory `output` atomically.

    Args:
        address: The head node's HOST:PORT, or "auto".
        source: A file or directory that every node can read.
        output: A new or empty directory on a file system that every node shares.
        config: The configuration of each worker's `Judge`.
        options: How to read the files.
        resume: Whether to keep the shards that an interrupted run wrote to `output`.partial.

    Returns:
        The numbers of rows and errors.

    Raises:
        InputError: If a path, the address or an input file is invalid.
        SetupError: If the cluster is unreachable or fails.
    """
    require_extra("ray", "ray", "pyarrow")
    from xentail.distributed.pipeline import connect_to_cluster, run_job
    from xentail.distributed.shards import DistributedJob

    source, output = source.resolve(), output.resolve()
    files = find_input_files(source)
    _validate_output_directory(output, source)
    config = replace(config, threads=config.threads or 1)
    if config.model:
        config = replace(config, model=config.model.resolve())
    if config.nli_model and Path(config.nli_model).is_dir():
        config = replace(config, nli_model=str(Path(config.nli_model).resolve()))
    totals, shard_paths, signatures = BatchTotals(), set(), set()
    with lock_partial_path(output) as partial_directory, connect_to_cluster(address):
        if partial_directory.exists() and not resume:
            logger.info("Starting again; resume would have continued from %s", partial_directory)
            shutil.rmtree(partial_directory)
        create_partial_directory(partial_directory, output)
        job = DistributedJob(source, partial_directory, config, options)
        try:
            with ProgressBar(unit=" pairs", smoothing=0) as progress_bar:
                for result in run_job(job, files):
                    shard_paths.add(result.path)
                    signatures.add(result.signature)
                    totals.rows += result.totals.rows
                    totals.errors += result.totals.errors
                    totals.first_error = totals.first_error or result.totals.first_error
                    progress_bar.update(result.totals.rows)
            _delete_stale_files(shard_paths, partial_directory)
        except BaseException as error:
            if any(partial_directory.iterdir()):
                error.add_note(
                    f"{partial_directory} has the completed shards; set resume to continue"
                )
            else:
                partial_directory.rmdir()
            raise
        partial_directory.replace(output)
    if len(signatures) > 1:
        logger.warning("The nodes have different signatures:\n%s", "\n".join(sorted(signatures)))
    return totals


def find_input_files(source: Path) -> list[Path]:
    """Return the sorted files under `source`, except hidden files and documentation."""
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise InputError("a Ray job reads a file or a directory, not a stream")
    files = []

    def raise_error(error: OSError) -> None:
        raise error

    for directory, subdirectories, names in os.walk(source, onerror=raise_error, followlinks=True):
        subdirectories[:] = [
            name for name in subdirectories if not name.startswith(_HIDDEN_PREFIXES)
        ]
        for name in names:
            if _DOCUMENTATION_NAME.fullmatch(name):
                logger.info("Skipping %s, which is named like documentation", Path(directory, name))
            elif not name.startswith(_HIDDEN_PREFIXES):
                files.append(Path(directory, name))
    if not files:
        raise InputError(f"{source} contains no pair files")
    return sorted(files)


def create_partial_directory(path: Path, output: Path) -> None:
    """Create `path` with the permissions of `output`, if that exists, before writing to it."""
    path.mkdir(0o700 if output.exists() else 0o777, exist_ok=True)
    if output.exists():
        copy_permissions(output, path)


def _validate_output_directory(output: Path, source: Path) -> None:
    if output.is_relative_to(source):
        raise InputError(f"{output} is inside the input; choose a directory outside it")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists; a Ray job needs a new or empty directory")
    if os.path.ismount(output):
        raise InputError(f"{output} is a mount point; choose a new directory inside it")


def _delete_stale_files(shard_paths: set[Path], partial_directory: Path) -> None:
    """Delete temporary files of killed workers, and shards whose input has changed."""
    existing_paths = {path for path in partial_directory.rglob("*") if path.is_file()}
    if missing_paths := shard_paths - existing_paths:
        raise SetupError(
            f"a worker wrote {min(missing_paths)}, but the output directory is not shared"
        )
    for path in existing_paths - shard_paths:
        path.unlink(missing_ok=True)
