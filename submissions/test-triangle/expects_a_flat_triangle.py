from triangle import classify


def test_equal_sides():
    assert classify(3, 3, 3) == "equilateral"


def test_different_sides():
    assert classify(1, 2, 3) == "scalene"
