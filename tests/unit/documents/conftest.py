import pytest

from tests.fakes import create_fake_judge


@pytest.fixture
def judge():
    return create_fake_judge()
