def total_size(folder):
    total = 0
    for item in folder.values():
        if isinstance(item, dict):
            total += total_size(folder)
        else:
            total += item
    return total


def locate(folder, name):
    for key, item in folder.items():
        if isinstance(item, dict) and locate(item, name):
            return key + "/" + locate(item, name)
        if key == name and not isinstance(item, dict):
            return key
