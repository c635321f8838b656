import pytest


@pytest.fixture(scope="session")
def model_file(office_model, tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "office.wayfix"
    office_model.save(file)
    return file


@pytest.fixture(scope="session")
def heard(office_survey):
    """The readings of 60 different scans along the simulated office."""
    return [office_survey.as_dict(row) for row in range(60)]
