def binarySearch(data, target, index=0):
    if index == len(data):
        return -1
    if data[index] == target:
        return index
    return binarySearch(data, target, index + 1)
