# The program that tests/test_conformance.py runs in each language. A line that a test names has a mark.
total = 0


def echo(value):
    return value


def down(n):  # DOWN
    return 0 if n == 0 else 1 + down(n - 1)  # AGAIN


def clear(items):
    items[0] = 0


def count():
    global total
    total += 1
    return total


def shout(text):
    print(text)


def divide(a, b):
    return a // b  # DIVIDE


def stuck(n):
    while n > 0:  # STUCK
        pass


def leave():
    raise SystemExit


class Box:
    def __init__(self, item):
        self.item = item

    def share(self, parts):
        return self.item // parts
