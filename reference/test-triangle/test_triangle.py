import pytest
from triangle import classify


def test_kinds():
    assert classify(2, 2, 2) == "equilateral"
    assert classify(3, 4, 5) == "scalene"


@pytest.mark.parametrize("sides", [(2, 2, 3), (2, 3, 2), (3, 2, 2)])
def test_two_equal_sides(sides):
    assert classify(*sides) == "isosceles"


@pytest.mark.parametrize("sides", [(1, 2, 3), (9, 1, 2), (1, 9, 2)])
def test_a_side_is_too_long(sides):
    assert classify(*sides) == "impossible"


def test_a_side_of_zero():
    with pytest.raises(ValueError):
        classify(0, 1, 1)
