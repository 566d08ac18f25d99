def triangle(n):
    return n + triangle(n - 1) if n else 0


def pairs(items):
    return {item: (item, 2**70) for item in items}
