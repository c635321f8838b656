import pytest


@pytest.fixture(scope="session")
def heard(office_survey):
    """The readings of 60 different scans along the simulated office."""
    return [office_survey.as_dict(row) for row in range(60)]
