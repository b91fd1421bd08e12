"""Asks Git which files are unchanged since a revision."""

import os
import subprocess
from pathlib import Path

from xentail.errors import InputError, SetupError


def list_unchanged_files(path: Path, revision: str) -> set[Path]:
    """List the unchanged files of the repository that contains the file or directory `path`.

    Returns:
        The resolved paths of the tracked files that are the same as in the merge base of `revision`
        and HEAD. An ignored file, such as a built page, is never among them.

    Raises:
        InputError: If `path` is in no repository, or `revision` is unknown.
        SetupError: If Git is not installed.
    """

    def run_git(directory: Path, *arguments: str) -> str:
        try:
            process = subprocess.run(
                ["git", "-C", directory, *arguments], capture_output=True, check=True
            )
        except FileNotFoundError:
            raise SetupError("git is not installed, so changed files cannot be listed") from None
        except subprocess.CalledProcessError as error:
            cause = os.fsdecode(error.stderr).strip() or "no common ancestor; fetch the history"
            raise InputError(f"cannot list the changes since {revision!r}: {cause}") from None
        return os.fsdecode(process.stdout).removesuffix("\n")

    root = Path(run_git(path if path.is_dir() else path.parent, "rev-parse", "--show-toplevel"))
    base = run_git(root, "merge-base", "--end-of-options", revision, "HEAD")
    changed_names = run_git(root, "diff", "--name-only", "--no-renames", "-z", base, "--")
    tracked_paths, changed_paths = (
        {(root / name).resolve() for name in names.split("\0") if name}
        for names in (run_git(root, "ls-files", "-z"), changed_names)
    )
    return tracked_paths - changed_paths
