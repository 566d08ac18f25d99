def countQueens(n):
    def place(row, columns, rising, falling):
        if row == n:
            return 1
        return sum(
            place(row + 1, columns | {column}, rising | {row + column}, falling | {row - column})
            for column in range(n)
            if column not in columns and row + column not in rising and row - column not in falling
        )

    return place(0, set(), set(), set())
