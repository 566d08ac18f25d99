"""It notices a side that is too long only in one position."""


def classify(a, b, c):
    if min(a, b, c) <= 0:
        raise ValueError("a side must be longer than 0")
    if a + b <= c:
        return "impossible"
    if a == b == c:
        return "equilateral"
    if len({a, b, c}) == 2:
        return "isosceles"
    return "scalene"
