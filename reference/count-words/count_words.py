import sys

try:
    with open(sys.argv[1], encoding="utf-8") as file:
        print(len(file.read().split()))
except FileNotFoundError:
    sys.exit("There is no such file.")
