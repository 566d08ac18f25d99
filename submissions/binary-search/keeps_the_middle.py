def binarySearch(data, target, begin=0, end=None):
    if end is None:
        end = len(data) - 1
    if begin > end:
        return -1
    middle = (begin + end) // 2
    if data[middle] == target:
        return middle
    if data[middle] < target:
        return binarySearch(data, target, middle, end)
    return binarySearch(data, target, begin, middle - 1)
