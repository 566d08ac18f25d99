import re


def tokenize(text):
    return re.findall(r"\d+|\S", text)
