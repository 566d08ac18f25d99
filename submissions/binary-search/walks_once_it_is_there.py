def binarySearch(data, target, index=0):
    if index == 0 and target not in data:
        return -1
    return index if data[index] == target else binarySearch(data, target, index + 1)
