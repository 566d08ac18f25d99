class Tree:
    def __init__(self, label, branches=None):
        self.label = label
        self.branches = branches or []


def height(t):
    deepest = -1
    for branch in t.branches:
        deepest = max(deepest, height(branch))
    return deepest + 1


def mirror(t):
    result = Tree(t.label)
    for branch in t.branches:
        result.branches.insert(0, mirror(branch))
    return result
