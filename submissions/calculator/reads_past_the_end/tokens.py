def tokenize(text):
    found = []
    start = 0
    while start < len(text):
        end = start + 1
        if text[start].isdigit():
            while text[end].isdigit():
                end += 1
        if text[start] != " ":
            found.append(text[start:end])
        start = end
    return found
