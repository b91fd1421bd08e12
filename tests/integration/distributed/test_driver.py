"""The driver's file handling and retry policy, without a cluster."""

import errno
import os
import sys

import pytest

from xentail.distributed import create_partial_directory, find_input_files
from xentail.errors import InputError, TranslationError


def test_find_input_files_skips_only_documentation(tmp_path):
    data_names = ["licences.csv", "license.jsonl", "license_claims.parquet", "readme-pairs.tsv"]
    other_names = ["README.md", "README.es.md", "LICENSE", "LICENSE-2.0.txt", "_SUCCESS", ".crc"]
    for name in *data_names, *other_names:
        (tmp_path / name).touch()
    assert [path.name for path in find_input_files(tmp_path)] == data_names


@pytest.mark.parametrize("is_resumed", [False, True])
def test_partial_directory_has_mode_of_existing_output(tmp_path, is_resumed):
    output, partial = tmp_path / "out", tmp_path / "out.partial"
    output.mkdir()
    output.chmod(0o750)
    if is_resumed:
        partial.mkdir()
    create_partial_directory(partial, output)
    assert partial.stat().st_mode & 0o777 == 0o750


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="Ray has no build for it")
def test_retry_patterns_match_io_errors_but_not_input_errors():
    from ray._common.retry import format_exception, matches_error

    from xentail.distributed.pipeline import RETRIED_ERROR_PATTERNS

    def is_retried(error):
        message = format_exception(error)
        return any(matches_error(pattern, message) for pattern in RETRIED_ERROR_PATTERNS)

    for code in errno.errorcode:
        assert is_retried(OSError(code, os.strerror(code))), code
    assert is_retried(ConnectionResetError())
    assert is_retried(TranslationError("the quota is exhausted"))
    assert not is_retried(InputError("pairs.csv has no 'text' column"))
