def power(x, n):
    return x**n
