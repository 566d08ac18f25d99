def total_size(folder):
    return sum(total_size(item) if isinstance(item, dict) else item for item in folder.values())


def locate(folder, name):
    if name in folder:
        return name
    for key, item in folder.items():
        path = isinstance(item, dict) and locate(item, name)
        if path:
            return key + "/" + path
