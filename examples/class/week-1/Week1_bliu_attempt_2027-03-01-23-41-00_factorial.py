# The work of a made-up student.
def factorial(n):
    if n == 0:
        return 0
    return n * factorial(n - 1)
