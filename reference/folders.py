def total_size(folder):
    total = 0
    for item in folder.values():
        total += total_size(item) if isinstance(item, dict) else item
    return total


def locate(folder, name):
    for key, item in folder.items():
        if isinstance(item, dict):
            path = locate(item, name)
            if path:
                return f"{key}/{path}"
        elif key == name:
            return key
    return None
