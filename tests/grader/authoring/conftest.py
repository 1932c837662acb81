import pytest
from fixed_term import copy_of_term


@pytest.fixture
def term(tmp_path):
    return copy_of_term(tmp_path / "term")
