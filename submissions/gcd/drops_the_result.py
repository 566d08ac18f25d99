def gcd(m, n):
    if n == 0:
        return m
    gcd(n, m % n)
