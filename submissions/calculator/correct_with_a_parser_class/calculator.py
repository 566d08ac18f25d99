import tokens
from reader import Reader


def evaluate(text):
    return expression(Reader(tokens.tokenize(text)))


def expression(reader):
    total = term(reader)
    while reader.peek() in ("+", "-"):
        sign = 1 if reader.take() == "+" else -1
        total += sign * term(reader)
    return total


def term(reader):
    token = reader.take()
    if token == "(":
        value = expression(reader)
        reader.take()
    else:
        value = int(token)
    if reader.peek() == "*":
        reader.take()
        return value * term(reader)
    return value
