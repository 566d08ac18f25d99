def hanoi(n, source, spare, goal):
    if n == 0:
        return
    hanoi(n - 1, source, spare, goal)
    print(source, goal)
    hanoi(n - 1, spare, source, goal)


hanoi(int(input()), "A", "B", "C")
