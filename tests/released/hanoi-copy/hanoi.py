def hanoi(n, source, spare, goal):
    """
    Write a program that uses recursion. It reads the number of discs, n, from
    1 to 10. They are stacked on peg A, the largest at the bottom. Move them all
    to peg C, with the help of peg B, in as few moves as possible. A move takes
    the top disc of one peg and may not put it on a smaller disc.

    Print a line for each move: the peg it starts from and the peg it ends on.
    For n = 2:
    A B
    A C
    B C
    """


if __name__ == "__main__":
    hanoi(int(input()), "A", "B", "C")
