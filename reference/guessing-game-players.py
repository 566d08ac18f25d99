"""Players of the guessing game. Each gets all that is on the screen, and gives its next guess, or None to stop."""

import re


def _answers(screen):
    return re.findall(r"(?m)too (low|high) *$", screen.lower())  # a prompt may have these words too


def halving(screen):
    low, high = 1, 100
    for answer in _answers(screen):
        guess = (low + high) // 2
        low, high = (guess + 1, high) if answer == "low" else (low, guess - 1)
    return None if low > high or "correct!" in screen.lower() else str((low + high) // 2)


def upwards(screen):
    guess = len(_answers(screen)) + 1
    return None if guess > 100 or "correct!" in screen.lower() else str(guess)
