def tokenize(text):
    found = []
    number = ""
    for letter in text + " ":
        if letter.isdigit():
            number += letter
            continue
        if number:
            found.append(number)
            number = ""
        if letter != " ":
            found.append(letter)
    return found
