def flatten(items):
    if type(items) is not list:
        yield items
        return
    for part in items:
        for leaf in flatten(part):  # noqa: UP028
            yield leaf
