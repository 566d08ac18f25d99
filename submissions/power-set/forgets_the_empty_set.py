def powerSet(items):
    if not items:
        return []
    without = powerSet(items[1:])
    return without + [[items[0]]] + [[items[0], *subset] for subset in without]
