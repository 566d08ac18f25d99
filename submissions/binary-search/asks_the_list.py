def binarySearch(data, target):
    if not data:
        return -1
    middle = len(data) // 2
    if target in data[middle:]:
        return data.index(target)
    return binarySearch(data[:middle], target)
