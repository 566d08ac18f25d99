from turtle import Screen, Turtle

pen = Turtle()
pen.color("navy")
pen.speed(0)


def koch(length, depth):
    if depth < 1:
        pen.forward(length)
    else:
        for angle in (60, -120, 60, 0):
            koch(length / 3, depth - 1)
            pen.left(angle)


pen.penup()
pen.goto(-150, 90)
pen.pendown()
for side in range(3):
    koch(300, 3)
    pen.right(120)
Screen().exitonclick()
