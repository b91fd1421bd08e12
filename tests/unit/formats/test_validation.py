from pathlib import Path

import pytest

from xentail import InputError
from xentail.formats import TableOptions
from xentail.formats.validation import validate_output_path, validate_read_options


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("-", "standard output"),
        (".", "is a directory"),
        ("missing/out.csv", "there is no directory"),
        ("in.csv", "same file"),
        ("link.csv", "same file"),
    ],
)
def test_validate_output_path_rejects_unusable_path(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").touch()
    Path("link.csv").hardlink_to("in.csv")
    validate_output_path(Path("out.csv"), "in.csv", None)
    with pytest.raises(InputError, match=message):
        validate_output_path(Path(name), "./in.csv", None)


def test_validate_read_options_requires_one_file_of_matching_format(tmp_path):
    (csv_path := tmp_path / "a.csv").write_text("a,b")
    (json_path := tmp_path / "a.jsonl").write_text("{}")
    validate_read_options(TableOptions(quotes=False), [json_path, csv_path])
    with pytest.raises(InputError, match="quotes applies only to csv, tsv files"):
        validate_read_options(TableOptions(quotes=False), [json_path])
