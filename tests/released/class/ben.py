# Made-up student work, with a wrong base case.
def triangle(n):
    return n + triangle(n - 1) if n else 1


def pairs(items):
    return {item: (item, 2**70) for item in items}
