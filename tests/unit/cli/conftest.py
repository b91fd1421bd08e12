from dataclasses import replace

import pytest

from tests.fakes import FakeEngine, create_fake_indexer
from xentail import Judge


@pytest.fixture(autouse=True)
def fake_models(monkeypatch):
    """Make the commands use a `FakeEngine` under the requested engine's name, and no translator."""
    from_config = Judge.from_config

    def create_judge(config, **components):
        if components:  # a variant of an existing judge
            return from_config(config, **components)
        engine = FakeEngine()
        engine.spec = replace(engine.spec, name=config.engine or "fused")
        fake_config = replace(config, engine=engine, translator="none")
        return from_config(fake_config, indexer=create_fake_indexer())

    monkeypatch.setattr(Judge, "from_config", staticmethod(create_judge))
