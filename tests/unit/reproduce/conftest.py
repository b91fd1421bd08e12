import pytest

from tests.training_data import write_corpora


@pytest.fixture(scope="session")
def data_directory(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("corpora"))
