def binarySearch(data, target):
    return search(data, target, 0, len(data) - 1)


def search(data, target, begin, end):
    if begin > end:
        return -1
    middle = (begin + end) // 2
    if data[middle] == target:
        return middle
    if data[middle] < target:
        return search(data, target, middle + 1, end)
    return search(data, target, begin, middle - 1)
