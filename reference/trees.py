from tree import Tree


def height(t):
    if not t.branches:
        return 0
    return 1 + max(height(branch) for branch in t.branches)


def mirror(t):
    return Tree(t.label, [mirror(branch) for branch in reversed(t.branches)])
