# The work of a made-up student.
def factorial(n):
    return n * factorial(n - 1) if n > 1 else 1
