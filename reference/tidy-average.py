def average(scores):
    known = [score for score in scores if score is not None]
    return sum(known) / len(known) if known else None
