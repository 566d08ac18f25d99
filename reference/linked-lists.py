from link import Link


def length(s):
    if s is None:
        return 0
    return 1 + length(s.rest)


def without(s, x):
    if s is None:
        return None
    if s.first == x:
        return without(s.rest, x)
    return Link(s.first, without(s.rest, x))


def insert(s, x):
    if s is None or x <= s.first:
        return Link(x, s)
    return Link(s.first, insert(s.rest, x))
