from triangle import classify


def check_equal_sides():
    assert classify(3, 3, 3) == "equilateral"
