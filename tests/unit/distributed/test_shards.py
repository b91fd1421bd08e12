"""Shard reading and scoring, without a cluster."""

import io
import json
import uuid
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.fakes import create_fake_judge
from xentail.batch import iterate_verdicts, print_verdicts
from xentail.config import JudgeConfig
from xentail.distributed import shards
from xentail.distributed.shards import DistributedJob, read_shards, score_shard
from xentail.errors import InputError
from xentail.formats import ReadOptions, read_pairs

PREMISES = ["El gato duerme.", "", "It rains in the city."]
HYPOTHESES = ["An animal sleeps.", "A cat.", "The sun shines."]


@pytest.fixture
def fake_judge():
    return create_fake_judge()


@pytest.fixture
def score_file(tmp_path, fake_judge):
    (tmp_path / "in").mkdir()

    def score_file(file, source=None, judge=fake_judge):
        job = DistributedJob(
            source or file, tmp_path / "out", JudgeConfig(), ReadOptions(gold=False)
        )
        return [score_shard(job, judge, shard) for shard in read_shards(job, file)]

    return score_file


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_score_shard_matches_local_jsonl_output(score_file, fake_judge, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "MIN_SHARD_CHARACTERS", 100)
    extras = [{"when": "2020-01-01", "n": 1}, {"label": "None"}, {"n": [2.5, {"deep": None}]}]
    records = [
        {"premise": text, "claim": hypothesis, **extra}
        for text, hypothesis, extra in zip(PREMISES, HYPOTHESES, extras, strict=True)
    ]
    file = write_lines(tmp_path / "in/pairs.jsonl", records)
    with file.open("a") as stream:
        stream.write("\nnot JSON\n")
    results = score_file(file)
    assert len(results) > 1
    assert sum(shard.totals.errors for shard in results) == 2
    stream = io.BytesIO()
    print_verdicts(iterate_verdicts(fake_judge, read_pairs(file, ReadOptions(gold=False))), stream)
    assert b"".join(shard.path.read_bytes() for shard in results) == stream.getvalue()


def test_score_shard_preserves_parquet_types(score_file, fake_judge, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "MIN_SHARD_CHARACTERS", 1)
    input_columns = {
        "premise": PREMISES,
        "hypothesis": HYPOTHESES,
        "when": pa.array([datetime(2020, 1, 1), None, None], pa.timestamp("ms")),
        "price": [None, None, Decimal("1.10")],
        "tags": [[b"\xff"], [], None],
    }
    labels = pa.array([0, None, 2], pa.int8())
    input_table = pa.table({"id": [2**60, 7, 8], "label": labels, **input_columns})
    pq.write_table(input_table, tmp_path / "in/000000_0")
    results = score_file(tmp_path / "in/000000_0")
    table = pa.concat_tables(pq.read_table(shard.path) for shard in results)
    assert len(results) == 3
    assert (
        table.select(["id", *input_columns]).to_pylist()
        == input_table.select(["id", *input_columns]).to_pylist()
    )
    assert table["gold_label"] == pa.chunked_array([labels])
    first, invalid_row, _ = table.to_pylist()
    verdict = fake_judge.judge(PREMISES[0], HYPOTHESES[0])
    assert (first["label"], first["error"]) == (verdict.label, None)
    assert first["score_entailment"] == pytest.approx(verdict.scores["entailment"], abs=1e-6)
    assert invalid_row["label"] is None
    assert invalid_row["error"].endswith("000000_0, row 2: the text is empty")
    assert score_file(tmp_path / "in/000000_0") == results


def test_score_shard_preserves_parquet_id_of_any_type(score_file, tmp_path):
    key = uuid.UUID(int=5)
    for ids, expected in (pa.array([key.bytes], pa.uuid()), str(key)), ([Decimal(12)], "12"):
        table = pa.table({"id": ids, "text": PREMISES[:1], "hypothesis": HYPOTHESES[:1]})
        pq.write_table(table, tmp_path / "in/a.parquet")
        (result,) = score_file(tmp_path / "in/a.parquet")
        assert pq.read_table(result.path)["id"].to_pylist() == [expected]


def test_read_shards_prefixes_missing_ids_with_file_name(score_file, tmp_path):
    (tmp_path / "in/day=1").mkdir()
    record = {"text": PREMISES[0], "hypothesis": HYPOTHESES[0]}
    (result,) = score_file(write_lines(tmp_path / "in/day=1/a.jsonl", [record]), tmp_path / "in")
    assert result.path.parent == tmp_path / "out/day=1"
    assert json.loads(result.path.read_text())["id"] == "day=1/a.jsonl:1"


def test_score_shard_reuses_output_unless_rows_or_settings_change(score_file, fake_judge, tmp_path):
    records = [{"text": PREMISES[0], "hypothesis": HYPOTHESES[0]}, {"text": "Alone."}]
    file = write_lines(tmp_path / "in/a.jsonl", records)
    (first,) = score_file(file)
    inode = first.path.stat().st_ino
    assert score_file(file) == [first]
    assert first.path.stat().st_ino == inode
    assert score_file(file, judge=fake_judge.with_options(labels=2))[0].path != first.path
    assert score_file(write_lines(file, records[:1]))[0].path != first.path


def test_read_shards_rejects_invalid_parquet(score_file, tmp_path):
    file = tmp_path / "in/a.parquet"
    pq.write_table(pa.table({"text": PREMISES, "other": HYPOTHESES}), file)
    with pytest.raises(InputError, match=r"a\.parquet has no 'hypothesis' column"):
        score_file(file)
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"a\.parquet cannot be read as Parquet"):
        score_file(file)
