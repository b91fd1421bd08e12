"""Measures the CPU time of each file format's reader and writer, and of pandas' readers."""

import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

from benchmarks.arguments import create_parser
from benchmarks.timing import time_call
from xentail.formats import ReadOptions, read_pairs, read_records, write_records

ROW_COUNT = 20_000
LANGUAGES = ("en", "es", "de", "fr", "tr", "vi", "zh")
PANDAS_READERS = {
    "jsonl": partial(pd.read_json, lines=True),
    "json": pd.read_json,
    "csv": pd.read_csv,
    "tsv": pd.read_table,
    "xlsx": pd.read_excel,
    "xml": partial(pd.read_xml, parser="etree"),
}


def read_xnli_records(data_directory: Path) -> list[dict]:
    """Return `ROW_COUNT` records with the languages interleaved, repeating them if necessary."""
    versions = [read_records(data_directory / f"xnli/{language}.jsonl") for language in LANGUAGES]
    rows = [record.values for records in zip(*versions, strict=True) for record in records]
    return list(islice(cycle(rows), ROW_COUNT))


def main() -> None:
    records = read_xnli_records(create_parser(__doc__).parse_args().data_directory)
    print("format   written/s    read/s   read time / pandas")
    with tempfile.TemporaryDirectory() as directory:
        for extension, pandas_reader in PANDAS_READERS.items():
            path = Path(directory, f"pairs.{extension}")
            write_seconds = time_call(write_records, records, path).cpu_seconds
            read_seconds = time_call(list, read_pairs(path, ReadOptions(gold=False))).cpu_seconds
            ratio = read_seconds / time_call(pandas_reader, path).cpu_seconds
            print(
                f"{extension:<6} {ROW_COUNT / write_seconds:>11,.0f} "
                f"{ROW_COUNT / read_seconds:>9,.0f} {ratio:>10.1f}"
            )


if __name__ == "__main__":
    main()
