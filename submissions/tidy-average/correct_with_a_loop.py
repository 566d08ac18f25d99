def average(scores):
    total = count = 0
    for score in scores:
        if score is not None:
            total += score
            count += 1
    if count > 0:
        return total / count
    return None
