import pytest

from xentail.wordnet.index import load_wordnet


@pytest.fixture(scope="session")
def wordnet():
    return load_wordnet()
