known = {0: 1}


def countClimbs(n):
    if n < 0:
        return 0
    if n not in known:
        known[n] = countClimbs(n - 1) + countClimbs(n - 2) + countClimbs(n - 3)
    return known[n]
