import os

import pytest
from courses import Course
from hypothesis import settings

# With this set, each command that a test starts would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def course(tmp_path):
    """A small nbgrader course with one assignment, `ps1`, and no configuration of ours."""
    return Course(tmp_path / "course")
