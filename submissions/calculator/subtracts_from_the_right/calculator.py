from tokens import tokenize


def evaluate(text):
    return value_of(tokenize(text))


def find_outside_brackets(tokens, signs):
    depth = 0
    places = []
    for place, token in enumerate(tokens):
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        elif depth == 0 and token in signs:
            places.append(place)
    return places


def value_of(tokens):
    if len(tokens) == 1:
        return int(tokens[0])
    places = find_outside_brackets(tokens, "+-") or find_outside_brackets(tokens, "*")
    if not places:
        return value_of(tokens[1:-1])
    place = min(places)
    left, right = value_of(tokens[:place]), value_of(tokens[place + 1 :])
    if tokens[place] == "+":
        return left + right
    if tokens[place] == "-":
        return left - right
    return left * right
