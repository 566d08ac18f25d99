def power_set(items):
    subsets, chosen = [], []

    def choose(index):
        if index == len(items):
            subsets.append(chosen[:])
            return
        chosen.append(items[index])
        choose(index + 1)
        chosen.pop()
        choose(index + 1)

    choose(0)
    return subsets
