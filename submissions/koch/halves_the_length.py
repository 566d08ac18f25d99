import turtle


def koch(length, depth):
    if depth == 0:
        turtle.forward(length)
        return
    koch(length / 3, depth - 1)
    turtle.left(60)
    koch(length / 3, depth - 1)
    turtle.right(120)
    koch(length / 2, depth - 1)
    turtle.left(60)
    koch(length / 3, depth - 1)
