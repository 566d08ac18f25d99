from triangle import classify


def test_one_of_each():
    assert classify(3, 3, 3) == "equilateral"
    assert classify(3, 3, 4) == "isosceles"
    assert classify(3, 4, 5) == "scalene"
