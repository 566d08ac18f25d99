def subsetSum(numbers, target):
    if target == 0:
        return []
    if not numbers or target < 0:
        return None
    rest = subsetSum(numbers, target - numbers[0])
    if rest is not None:
        return [numbers[0]] + rest
    return subsetSum(numbers[1:], target)
