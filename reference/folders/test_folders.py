import copy

import pytest
from folders import locate, total_size


@pytest.mark.parametrize(("folder", "size"), [({}, 0), ({"a": 3, "b": 4}, 7)], ids=["empty", "flat"])
def test_size_with_no_inner_folder(folder, size):
    assert total_size(folder) == size


def test_size_counts_every_level(home):
    assert total_size(home) == 549


@pytest.mark.parametrize("path", ["notes.txt", "music/song.mp3", "school/year1/spring/essay.doc"])
def test_locate_gives_the_whole_path(home, path):
    assert locate(home, path.split("/")[-1]) == path


def test_locate_gives_none_for_an_unknown_name(home):
    assert locate(home, "photo.jpg") is None


def test_the_folder_is_left_as_it_was(home):
    before = copy.deepcopy(home)
    total_size(home)
    locate(home, "plan.txt")
    assert home == before
