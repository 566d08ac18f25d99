from collections import Counter


def adds_up(args, got, expected):
    numbers, target = args
    if expected is None:
        return got is None or "No choice of these numbers adds up to the target."
    if not isinstance(got, list | tuple) or not all(isinstance(number, int) for number in got):
        return "Some of these numbers add up to the target, so return a list of them."
    if extra := Counter(got) - Counter(numbers):
        return f"It uses {min(extra)} more often than the list has it."
    return sum(got) == target or f"These add up to {sum(got)}, not {target}."
