from link import Link


def length(s):
    return length(s.rest) + 1 if s else 0


def without(s, x):
    if not s:
        return s
    s.rest = without(s.rest, x)
    return s.rest if s.first == x else s


def insert(s, x):
    if s and s.first < x:
        s.rest = insert(s.rest, x)
        return s
    return Link(x, s)
