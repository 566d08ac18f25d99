def countQueens(n, placed=()):
    row = len(placed)
    if row == n:
        return 1
    attacked = {*placed, *(other + row - above for above, other in enumerate(placed))}
    return sum(countQueens(n, (*placed, column)) for column in range(n) if column not in attacked)
