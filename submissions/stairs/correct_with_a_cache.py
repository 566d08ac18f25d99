from functools import cache


@cache
def countClimbs(n):
    if n == 0:
        return 1
    return sum(countClimbs(n - stride) for stride in (1, 2, 3) if stride <= n)
