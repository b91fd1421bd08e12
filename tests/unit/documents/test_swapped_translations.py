"""Tests of swapped translations. The engine entails every pair, so only the encoder finds them."""

import json

import pytest

from tests.fakes import ENTAILMENT, FakeEngine, create_fake_judge
from xentail import diff
from xentail.documents.comparison import text_comparison

ACTIONS = ["Rename", "Archive", "Restore", "Download", "Duplicate"]


@pytest.fixture
def judge():
    return create_fake_judge(FakeEngine(ENTAILMENT))


@pytest.fixture
def diff_actions(tmp_path, judge):
    def diff_catalogs(action_indices, judge=judge, **options):
        source = {action: f"{action} the report" for action in ACTIONS}
        target = {
            key: f"{ACTIONS[index]} a report"
            for key, index in zip(ACTIONS, action_indices, strict=True)
        }
        paths = tmp_path / "a.json", tmp_path / "b.json"
        for path, messages in zip(paths, (source, target), strict=True):
            path.write_text(json.dumps(messages, indent=0))
        result = diff(*paths, judge=judge, **options)
        return [(finding.kind, finding.key, finding.reason) for finding in result.findings]

    return diff_catalogs


@pytest.mark.parametrize("batch_size", [2, 128])
def test_diff_reports_both_keys_of_swapped_translations(diff_actions, monkeypatch, batch_size):
    monkeypatch.setattr(text_comparison, "TEXT_BATCH_SIZE", batch_size)
    assert diff_actions([0, 4, 2, 3, 1]) == [
        ("conflict", "Archive", "The translation is swapped with the one on line 6."),
        ("conflict", "Duplicate", "The translation is swapped with the one on line 3."),
    ]


@pytest.mark.parametrize(
    "action_indices",
    [[0, 1, 2, 3, 4], [0, 0, 2, 3, 4], [4, 1, 2, 3, 0]],
    ids=["correct", "one-direction", "too-distant"],
)
def test_diff_reports_no_swap_without_mutual_match_of_neighbors(diff_actions, action_indices):
    assert not [reason for *_, reason in diff_actions(action_indices) if "swapped" in reason]


def test_diff_encodes_each_string_once_across_batches(diff_actions, judge, monkeypatch):
    monkeypatch.setattr(text_comparison, "TEXT_BATCH_SIZE", 2)
    diff_actions([1, 0, 2, 3, 4])
    assert len(judge.verifier.indexer.encoder.encoded_texts) == 2 * len(ACTIONS)


def test_diff_restores_swap_from_cache_without_encoder(diff_actions, tmp_path):
    expected = diff_actions([1, 0, 2, 3, 4], cache_directory=tmp_path / "cache")
    judge = create_fake_judge(FakeEngine(ENTAILMENT))
    assert diff_actions([1, 0, 2, 3, 4], judge, cache_directory=tmp_path / "cache") == expected
    assert len(expected) == 2 and not judge.verifier.indexer.encoder.encoded_texts
