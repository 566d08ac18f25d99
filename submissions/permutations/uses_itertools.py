import itertools


def permutations(items):
    return [list(order) for order in itertools.permutations(items)]
