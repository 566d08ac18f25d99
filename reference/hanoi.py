def hanoi(n, source, spare, goal):
    if n == 0:
        return
    hanoi(n - 1, source, goal, spare)
    print(source, goal)
    hanoi(n - 1, spare, source, goal)


hanoi(int(input()), "A", "B", "C")
