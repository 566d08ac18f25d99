import os
import sys

if not os.path.exists(sys.argv[1]):
    print("No file", sys.argv[1], file=sys.stderr)
    sys.exit(1)
with open(sys.argv[1]) as lines:
    print(sum(len(line.split()) for line in lines))
