import pytest

from xentail.lexical.preparation import prepare
from xentail.text.parsing import parse_texts
from xentail.wordnet.index import load_wordnet


@pytest.fixture(scope="session")
def prepare_text():
    return lambda text: prepare(load_wordnet(), parse_texts([text], syntax=True)[0])
