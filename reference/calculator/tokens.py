def tokenize(text):
    for sign in "+-*()":
        text = text.replace(sign, f" {sign} ")
    return text.split()
