def fibonacci(n, current=0, following=1):
    if n == 0:
        return current
    return fibonacci(n - 1, following, current + following)
