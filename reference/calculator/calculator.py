from tokens import tokenize


def evaluate(text):
    return read_sum(tokenize(text))


def read_sum(rest):
    value = read_product(rest)
    while rest and rest[0] in "+-":
        if rest.pop(0) == "+":
            value += read_product(rest)
        else:
            value -= read_product(rest)
    return value


def read_product(rest):
    value = read_factor(rest)
    while rest and rest[0] == "*":
        rest.pop(0)
        value *= read_factor(rest)
    return value


def read_factor(rest):
    token = rest.pop(0)
    if token != "(":
        return int(token)
    value = read_sum(rest)
    rest.pop(0)
    return value
