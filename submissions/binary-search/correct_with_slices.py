def binary_search(data, target):
    if not data:
        return -1
    middle = len(data) // 2
    if data[middle] == target:
        return middle
    if target < data[middle]:
        return binary_search(data[:middle], target)
    found = binary_search(data[middle + 1 :], target)
    return -1 if found == -1 else middle + 1 + found
