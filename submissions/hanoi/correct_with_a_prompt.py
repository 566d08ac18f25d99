def moves(n, source, spare, goal):
    if n == 1:
        return [f"{source} {goal}"]
    return moves(n - 1, source, goal, spare) + [f"{source} {goal}"] + moves(n - 1, spare, source, goal)


discs = int(input("How many discs? "))
print("\n".join(moves(discs, "A", "B", "C")))
