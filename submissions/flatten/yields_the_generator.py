def flatten(items):
    for item in items:
        if isinstance(item, list):
            yield flatten(item)
        else:
            yield item
