def merge(a, b):
    if not a or not b:
        return a + b
    if b[0] < a[0]:
        a, b = b, a
    return a[:1] + merge(a[1:], b)


def merge_sort(xs):
    if len(xs) < 2:
        return list(xs)
    return merge(merge_sort(xs[::2]), merge_sort(xs[1::2]))
