def flatten(items):
    for item in items:
        if isinstance(item, list):
            flatten(item)
        else:
            yield item
