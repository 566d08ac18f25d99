# The work of a made-up student.
def factorial(n):
    if n > 0:
        return factorial(n - 1) * n
    return 0
