import json

import pytest

from tests.fakes import FakeEngine, create_fake_judge
from xentail import InputError, Pair, TranslationError
from xentail.batch import runner, write_verdicts
from xentail.batch.checkpoint import Checkpoint, lock_partial_path
from xentail.formats import Row

ROWS = [Row(str(n), f"line {n}", Pair(f"Tengo {n} gatos.", "I have cats.", "es")) for n in range(6)]


@pytest.fixture
def fake_judge():
    return create_fake_judge()


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def checkpoint_path(fake_judge, output_path):
    """The checkpoint of a run that stopped after four rows."""

    def iterate_then_fail():
        yield from ROWS[:4]
        raise InputError("cut")

    with pytest.raises(InputError, match="cut"):
        write_verdicts(fake_judge, iterate_then_fail(), output_path)
    assert not output_path.exists()
    return output_path.with_name("out.jsonl.partial")


@pytest.mark.parametrize("fraction", [0, 0.01, 0.5, 0.9999, 1])
def test_write_verdicts_resumes_after_truncation_at_any_offset(
    fake_judge, output_path, checkpoint_path, fraction
):
    content = checkpoint_path.read_bytes()
    checkpoint_path.write_bytes(content[: int(fraction * len(content))])
    assert write_verdicts(fake_judge, ROWS, output_path, resume=True).rows == 6
    assert list(output_path.parent.iterdir()) == [output_path]
    resumed = output_path.read_bytes()
    write_verdicts(fake_judge, ROWS, output_path)
    assert resumed == output_path.read_bytes()


@pytest.mark.parametrize(
    ("rows", "labels", "cause"),
    [
        (ROWS[1:], 3, "line 1 differs from the row"),
        (ROWS[:3], 3, "the input is shorter"),
        (ROWS, 2, "started with labels 3, not 2"),
    ],
)
def test_write_verdicts_keeps_checkpoint_when_input_or_settings_differ(
    output_path, checkpoint_path, rows, labels, cause
):
    before = checkpoint_path.read_bytes()
    with pytest.raises(InputError, match=cause):
        write_verdicts(create_fake_judge(labels=labels), rows, output_path, resume=True)
    assert checkpoint_path.read_bytes() == before


def test_write_verdicts_rejects_unknown_checkpoint_version(
    fake_judge, output_path, checkpoint_path
):
    checkpoint_path.write_bytes(
        checkpoint_path.read_bytes().replace(b'"version": 1', b'"version": 9')
    )
    with pytest.raises(InputError, match="not a run that this version can resume"):
        write_verdicts(fake_judge, ROWS, output_path, resume=True)


def test_write_verdicts_rejects_concurrent_run(fake_judge, output_path, checkpoint_path):
    with lock_partial_path(output_path), pytest.raises(InputError, match="another run"):
        write_verdicts(fake_judge, ROWS, output_path)


def test_write_verdicts_scores_only_remaining_rows_after_translation_error(
    output_path, monkeypatch
):
    class FlakyTranslator:
        is_failing, translated_sentences = True, ()

        def translate(self, sentences, source, target):
            if self.is_failing and "Tengo 4 gatos." in sentences:
                raise TranslationError("out of quota")
            self.translated_sentences += tuple(sentences)
            return [f"I have {sentence.split()[1]} cats." for sentence in sentences]

    monkeypatch.setattr(runner, "MAX_BATCH_PAIRS", 2)
    judge = create_fake_judge(translator=(translator := FlakyTranslator()), cache=False)
    with pytest.raises(TranslationError) as failure:
        write_verdicts(judge, ROWS, output_path)
    assert "to row 4; set resume" in failure.value.__notes__[0]
    translator.is_failing, translator.translated_sentences = False, ()
    write_verdicts(
        create_fake_judge(translator=translator, cache=False), ROWS, output_path, resume=True
    )
    assert sorted(translator.translated_sentences) == ["Tengo 4 gatos.", "Tengo 5 gatos."]
    assert [json.loads(line)["id"] for line in output_path.read_bytes().splitlines()] == list(
        "012345"
    )


@pytest.mark.parametrize("previous_run", ["none", "restarted", "resumed"])
def test_checkpoint_is_private_when_output_exists(output_path, previous_run):
    if previous_run != "none":
        previous = Checkpoint(output_path, {})
        previous.append_record(ROWS[0], {})
        previous.path.chmod(0o644)
    output_path.touch(0o600)
    checkpoint = Checkpoint(output_path, {})
    if previous_run == "resumed":
        checkpoint.skip_completed_rows(iter(ROWS))
    checkpoint.append_record(ROWS[1], {})
    assert checkpoint.path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("build_row_index", [0, 2, 4], ids=["first", "later", "failing batch"])
def test_write_verdicts_resumes_when_model_build_changes_signature(
    output_path, monkeypatch, build_row_index
):
    class FallbackEngine(FakeEngine):
        precision, is_failing = "int8", True

        def get_signature(self):
            return {"nli": self.precision}

        def score_pairs(self, pairs):
            if len(self.scored_pairs) == build_row_index:
                self.precision = "fp32"
            if self.is_failing and len(self.scored_pairs) == 4:
                raise KeyboardInterrupt
            return super().score_pairs(pairs)

    monkeypatch.setattr(runner, "MAX_BATCH_PAIRS", 2)
    judge = create_fake_judge(engine := FallbackEngine())
    with pytest.raises(KeyboardInterrupt):
        write_verdicts(judge, ROWS, output_path)
    engine.is_failing = False
    assert write_verdicts(judge, ROWS, output_path, resume=True).rows == 6
    assert len(engine.scored_pairs) == 6
