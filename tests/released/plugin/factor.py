def factor(n, tried=2):
    return tried if n % tried == 0 else factor(n, tried + 1)
