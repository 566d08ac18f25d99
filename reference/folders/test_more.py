from folders import locate, total_size


def chain(levels):
    return {"inner": chain(levels - 1), f"file{levels}": levels} if levels else {"bottom": 0}


def test_size_of_a_long_chain():
    assert total_size(chain(40)) == 820


def test_locate_finds_a_file_of_size_zero():
    assert locate(chain(2), "bottom") == "inner/inner/bottom"


def test_a_folder_is_not_a_file(home):
    assert locate(home, "spring") is None
