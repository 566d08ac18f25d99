def classify(a, b, c):
    if min(a, b, c) <= 0:
        raise ValueError("a side must be longer than 0")
    if a + b <= c or a + c <= b or b + c <= a:
        return "impossible"
    if a == b == c:
        return "equilateral"
    if len({a, b, c}) == 2:
        return "isosceles"
    return "scalene"
