def hanoi(n, source, spare, goal):
    if n == 0:
        return
    hanoi(n, source, goal, spare)
    print(source, goal)
    hanoi(n, spare, source, goal)


hanoi(int(input()), "A", "B", "C")
