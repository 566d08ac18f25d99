def power(x, n):
    if n == 0:
        return 1
    return x * power(x - 1, n)
