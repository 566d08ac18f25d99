def height(t):
    if not t.branches:
        return 0
    return 1 + sum(height(branch) for branch in t.branches)


def mirror(t):
    return Tree(t.label, [mirror(branch) for branch in reversed(t.branches)])
