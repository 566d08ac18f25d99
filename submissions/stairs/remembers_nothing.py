def countClimbs(n):
    if n < 0:
        return 0
    if n == 0:
        return 1
    return countClimbs(n - 1) + countClimbs(n - 2) + countClimbs(n - 3)
