def merge(left, right):
    merged, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]


def mergeSort(items):
    if len(items) == 0:
        return items
    middle = len(items) // 2
    return merge(mergeSort(items[:middle]), mergeSort(items[middle:]))
