def subset_sum(numbers, target, chosen=()):
    if target == 0:
        return list(chosen)
    for last in reversed(range(len(numbers))):
        found = subset_sum(numbers[:last], target - numbers[last], (*chosen, numbers[last]))
        if found is not None:
            return found
    return None
