import re

import pytest

from tests.fakes import CONTRADICTION, ENTAILMENT, NEUTRAL, FakeEngine
from tests.training_data import write_corpora
from xentail.classifiers import mlp
from xentail.engines.fused.engine import FusedEngine


@pytest.fixture(scope="session")
def data_directory(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("corpora"))


def score_synthetic_pair(premise, hypothesis):
    """Score a pair of the synthetic corpora correctly, in English, Spanish or Italian."""

    def has_one_sided_match(pattern):
        return bool(re.search(pattern, premise)) != bool(re.search(pattern, hypothesis))

    if has_one_sided_match("book|libr"):
        return NEUTRAL
    return CONTRADICTION if has_one_sided_match(r"\bno[nt]?\b") else ENTAILMENT


@pytest.fixture(scope="module", autouse=True)
def fast_models():
    """Replace the fused engine's neural models, and shorten the MLP's training."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FusedEngine, "score_pairs", FakeEngine(score_synthetic_pair).score_pairs)
        patch.setattr(mlp, "EPOCH_COUNT", 5)
        yield
