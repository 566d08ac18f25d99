def permutations(items, start=0):
    if start == len(items):
        return [items]
    found = []
    for index in range(start, len(items)):
        items[start], items[index] = items[index], items[start]
        found += permutations(items, start + 1)
        items[start], items[index] = items[index], items[start]
    return found
