def total_size(folder):
    return sum(total_size(item) if isinstance(item, dict) else item for item in folder.values())


def locate(folder, name):
    for key, item in folder.items():
        if isinstance(item, dict):
            path = locate(item, name)
            if path:
                return path
        elif key == name:
            return key
