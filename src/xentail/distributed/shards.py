"""The units of distributed work: splitting a file into shards, and scoring one shard."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from xentail.batch import BatchTotals, judge_rows, write_output
from xentail.batch.runner import get_run_settings
from xentail.config import JudgeConfig
from xentail.distributed import parquet
from xentail.formats import ReadOptions, Row, read_pairs
from xentail.judge import Judge

# A file's first shards are small, so that a small job uses every worker. They then double in size,
# so that a large job writes few files. Shard boundaries do not depend on the cluster.
MIN_SHARD_CHARACTERS = 32_000
MAX_SHARD_CHARACTERS = 1_024_000
SHARDS_PER_SIZE = 16


@dataclass(frozen=True)
class DistributedJob:
    """The input path, output directory and options that every task shares."""

    source: Path
    output: Path
    config: JudgeConfig
    options: ReadOptions


@dataclass(frozen=True)
class Shard:
    """Consecutive rows of the file `name`, with the file's `schema` if it is Parquet."""

    name: Path
    index: int
    rows: list[Row]
    schema: pa.Schema | None


@dataclass(frozen=True)
class ShardResult:
    """The output file and counts of one shard, and the run settings of its worker as JSON."""

    path: Path
    totals: BatchTotals
    signature: str


def read_shards(job: DistributedJob, file: Path) -> Iterator[Shard]:
    """Split `file` into shards, lazily and deterministically."""
    schema = parquet.read_input_schema(file)
    rows = parquet.read_pairs(file, job.options) if schema else read_pairs(file, job.options)
    if file == job.source:
        name = Path(file.name)
    else:
        name = file.relative_to(job.source)
        # Rows without an id are numbered within their file, which is not unique in a directory.
        rows = (
            row if "id" in row.columns else replace(row, id=f"{name.as_posix()}:{row.id}")
            for row in rows
        )
    for index in count():
        doubling_count = min(index // SHARDS_PER_SIZE, 32)
        shard_rows = _take_rows(
            rows, min(MIN_SHARD_CHARACTERS << doubling_count, MAX_SHARD_CHARACTERS)
        )
        if not shard_rows:
            return
        yield Shard(name, index, shard_rows, schema)


def score_shard(job: DistributedJob, judge: Judge, shard: Shard) -> ShardResult:
    """Write the shard's output file, unless an earlier attempt has."""
    path, signature = _resolve_output(job, judge, shard)
    if path.exists():
        return ShardResult(path, _read_totals(path), signature)
    records = list(judge_rows(judge, shard.rows))
    # Scoring may build a model, whose signature then changes if int8 falls back to fp32.
    path, signature = _resolve_output(job, judge, shard)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not shard.schema:
        return ShardResult(path, write_output(records, path), signature)
    totals = BatchTotals()
    schema = parquet.build_output_schema(shard.schema, shard.rows[0], judge.config.labels)
    parquet.write_verdicts(totals.count_records(records), schema, path)
    return ShardResult(path, totals, signature)


def _resolve_output(job: DistributedJob, judge: Judge, shard: Shard) -> tuple[Path, str]:
    """Return the shard's output path, and the run settings that its digest covers."""
    signature = json.dumps(get_run_settings(judge))
    content = [(row.id, row.record, row.error, sorted(row.columns.items())) for row in shard.rows]
    digest = hashlib.sha256(ascii((signature, shard.name.name, content)).encode()).hexdigest()[:12]
    extension = "parquet" if shard.schema else "jsonl"
    file_name = f"{shard.name.stem}-{shard.index:06}-{digest}.{extension}"
    return job.output / shard.name.with_name(file_name), signature


def _take_rows(rows: Iterator[Row], remaining_characters: int) -> list[Row]:
    shard_rows = []
    for row in rows:
        shard_rows.append(row)
        remaining_characters -= len(str(row.record))
        if remaining_characters <= 0:
            break
    return shard_rows


def _read_totals(path: Path) -> BatchTotals:
    records: Iterable[dict[str, Any]]
    if path.suffix == ".parquet":
        records = parquet.read_errors(path)
    else:
        records = map(json.loads, path.read_bytes().splitlines())
    totals = BatchTotals()
    for _ in totals.count_records(records):
        pass
    return totals
