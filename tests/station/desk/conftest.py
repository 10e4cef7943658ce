import pytest

from tests.station.desk.attempts import recorded_attempts


@pytest.fixture
def attempts():
    with recorded_attempts() as attempts:
        yield attempts
