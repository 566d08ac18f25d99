def total_size(folder):
    if not isinstance(folder, dict):
        return folder
    return sum(total_size(item) for item in folder.values())


def locate(folder, name, above=""):
    if name in folder and not isinstance(folder[name], dict):
        return above + name
    inner = [key for key in folder if isinstance(folder[key], dict)]
    paths = [locate(folder[key], name, f"{above}{key}/") for key in inner]
    return next((path for path in paths if path), None)


print(locate({"old": {"b.txt": 4}}, input("Which file? ")))
