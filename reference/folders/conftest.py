import pytest


@pytest.fixture
def home():
    return {
        "notes.txt": 3,
        "music": {"song.mp3": 40, "empty": {}},
        "school": {"year1": {"spring": {"essay.doc": 500}}, "plan.txt": 6},
    }
