def subsetSum(numbers, target):
    if target == 0:
        return []
    if not numbers:
        return None
    rest = subsetSum(numbers[1:], target - numbers[0])
    if rest:
        return [numbers[0]] + rest
    return subsetSum(numbers[1:], target)
