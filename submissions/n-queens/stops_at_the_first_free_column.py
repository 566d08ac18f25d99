def countQueens(n, placed=()):
    row = len(placed)
    if row == n:
        return 1
    for column in range(n):
        if all(other != column and abs(other - column) != row - above for above, other in enumerate(placed)):
            return countQueens(n, (*placed, column))
    return 0
