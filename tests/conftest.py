import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and yardsticks, which is not part of the project."""
    folder = Path(os.environ.get("KYWSD_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip(f"needs the corpora in {folder}; set KYWSD_SHARED if they are elsewhere")
    return folder


@pytest.fixture
def save(tmp_path):
    def saved(text, name="a.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return saved
