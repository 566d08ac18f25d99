def permutations(items):
    if not items:
        return [[]]
    found = []
    for index, first in enumerate(items):
        for rest in permutations(items[:index] + items[index + 1 :]):
            found.append([first, *rest])
    return found
