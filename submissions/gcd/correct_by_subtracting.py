def gcd(m, n):
    if m < n:
        m, n = n, m
    if n == 0:
        return m
    return gcd(m - n, n)
