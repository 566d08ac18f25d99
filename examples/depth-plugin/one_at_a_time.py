# Made-up student work: the answers are right, but the recursion is as deep as the exponent.
def power(base, exponent):
    return 1 if exponent == 0 else base * power(base, exponent - 1)
