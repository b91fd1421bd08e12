from itertools import count, islice
from threading import Event

import pytest

from tests.fakes import ENTAILMENT, FakeEngine, create_fake_judge
from xentail import InputError, Pair
from xentail.batch import build_output_record, iterate_verdicts, judge_rows, write_output
from xentail.formats import ReadOptions, Record, convert_records_to_rows, read_pairs
from xentail.formats.registry import FORMATS

PAIR_VALUES = {"text": "El gato duerme en el sofá.", "hypothesis": "An animal is asleep."}


def create_rows(records):
    numbered = (Record(f"line {n}", values) for n, values in enumerate(records, 1))
    return convert_records_to_rows(numbered, ReadOptions(gold=False))


@pytest.fixture(scope="module")
def verdict():
    return create_judge().judge(**PAIR_VALUES)


def create_judge(rejects_premise=lambda premise: False):
    def score_texts(premise, hypothesis):
        if rejects_premise(premise):
            raise InputError("rejected")
        return ENTAILMENT

    return create_fake_judge(FakeEngine(score_texts))


def test_judge_rows_consumes_input_lazily():
    numbers = count()
    results = judge_rows(create_judge(), create_rows(PAIR_VALUES for _ in numbers))
    assert [record["id"] for record in islice(results, 300)] == list(range(1, 301))
    assert next(numbers) < 1000


def test_judge_rows_isolates_rejected_pair():
    records = [PAIR_VALUES, PAIR_VALUES | {"text": "no"}, PAIR_VALUES, PAIR_VALUES, PAIR_VALUES]
    results = judge_rows(create_judge(lambda premise: premise == "no"), create_rows(records))
    assert [record.get("error") for record in results] == [
        None,
        "line 2: rejected",
        None,
        None,
        None,
    ]


def test_judge_rows_raises_when_every_pair_is_rejected():
    with pytest.raises(InputError, match=r"^rejected$"):
        list(
            judge_rows(create_judge(lambda premise: True), create_rows([PAIR_VALUES, PAIR_VALUES]))
        )


@pytest.mark.parametrize("streaming", [False, True])
def test_iterate_verdicts_scores_rows_before_input_error(streaming):
    def iterate_then_fail():
        yield PAIR_VALUES
        raise InputError("cut")

    results = iterate_verdicts(
        create_judge(), create_rows(iterate_then_fail()), streaming=streaming
    )
    assert next(results)[1].label == "entailment"
    with pytest.raises(InputError, match="cut"):
        next(results)


def test_build_output_record_keeps_every_input_column(verdict):
    input_values = {
        "ID": "x7",
        "Label": "NO",
        "scores": 1,
        "input_scores": 2,
        "error": "mine",
        "n": None,
    }
    record = build_output_record(next(create_rows([PAIR_VALUES | input_values])), verdict)
    assert record == {
        **{"id": "x7", "gold_label": "NO", "input_input_scores": 1, "input_scores": 2},
        **{"input_error": "mine", "n": None},
        **PAIR_VALUES,
        **verdict.to_dict(),
    }


@pytest.mark.parametrize("format_name", FORMATS)
def test_write_output_round_trips_with_gold_labels(verdict, tmp_path, format_name):
    valid_row, invalid_row = create_rows(
        [{"evidence": "=a", "claim": "b", "label": "neutral"}, {"claim": "c"}]
    )
    records = [build_output_record(valid_row, verdict), build_output_record(invalid_row, None)]
    totals = write_output(records, path := tmp_path / f"out.{format_name}")
    assert (totals.rows, totals.errors) == (2, 1)
    first, second = read_pairs(path)
    assert (first.pair, first.label) == (Pair("=a", "b", "es", "en"), "neutral")
    assert first.fields["label"] == "entailment"
    assert second.fields["error"] == "line 2: the text is missing"


def test_iterate_verdicts_scores_partial_batch_when_stream_stalls():
    has_result = Event()

    def iterate_records():
        yield PAIR_VALUES
        assert has_result.wait(30)
        yield PAIR_VALUES

    results = iterate_verdicts(create_judge(), create_rows(iterate_records()), streaming=True)
    assert next(results)[0].id == "1"
    has_result.set()
    assert [row.id for row, _ in results] == ["2"]
