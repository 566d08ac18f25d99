# The work of a made-up student.
def factorial(n):
    if n == 0:
        return 1
    return n * factorial(n - 1)
