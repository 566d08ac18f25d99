"""For each maze finding code: its title, the idea behind it, and a question. None gives the solution away."""

from grader import N_
from grader.kinds.grid.lessons import LESSONS as GRID_LESSONS

LESSONS = GRID_LESSONS | {
    "not-implemented": (
        N_("The function is not written yet"),
        N_("Base case: a recursive function starts with the inputs that it can answer at once."),
        N_("Which inputs are so simple that you know the answer without another call? Write those first."),
    ),
    "wrong-base-case": (
        N_("A base case is wrong"),
        N_("Base case: a wall, a visited cell or a place outside the maze means no. Only the exit means yes at once."),
        N_("For which cells is this test true, and what should the answer be for them?"),
    ),
    "wrong-exit": (
        N_("The test for the exit is wrong"),
        N_("Base case: exactly one cell, the exit, means success."),
        N_("For which cells is your exit test true? Try it on a 3x3 maze."),
    ),
    "walled-exit": (
        N_("A wall on the exit counts as a way out"),
        N_("Base case: the order of the tests matters, because the first one that applies decides."),
        N_("What must you know about a cell before you ask whether it is the exit?"),
    ),
    "hard-coded-size": (
        N_("The code works for one size of maze only"),
        N_("The edges and the exit depend on the maze's size, and mazes come in many sizes."),
        N_("Which numbers in your code would have to change for a maze of another size?"),
    ),
    "result-ignored": (
        N_("The answer of a recursive call is not used"),
        N_("Returning the result: each call must use the answers of its inner calls, or they are lost."),
        N_("When a neighbour answers yes, what should this call do next?"),
    ),
    "gives-up-early": (
        N_("The search gives up after one neighbour"),
        N_("Backtracking: one yes is enough. After a no, you must still try the other neighbours."),
        N_("When a neighbour answers no, what do you really know about this cell?"),
    ),
    "missing-return": (
        N_("A call ends without an answer"),
        N_("Returning the result: the function must return yes or no in every case."),
        N_("Follow the function to this line. What should it return here?"),
    ),
    "exit-not-coloured": (
        N_("The exit is left out of the path"),
        N_("Marking: the path runs from the start to the exit, both included."),
        N_("What happens to the exit's colour before your base case returns?"),
    ),
    "dead-end-not-blocked": (
        N_("Dead ends are not coloured as dead ends"),
        N_("Backtracking: a cell is on the path only until all its neighbours have failed."),
        N_("When do you know that a cell is a dead end? What colour should it get then?"),
    ),
    "dead-end-reopened": (
        N_("Dead ends are opened again"),
        N_("Marking: a cell that failed once will fail again. If the search forgets this, it repeats its work."),
        N_("How does the search know if a cell has failed before, or is new?"),
    ),
    "colours-swapped": (
        N_("The two colours are swapped"),
        N_("Marking: the search is right, but some course notes swap the two colours."),
        N_("Compare your colour constants, and where you use each, with the task."),
    ),
    "maze-not-coloured": (
        N_("The maze is not coloured"),
        N_("Marking: the colours tell the search where it has been. They are also part of your answer."),
        N_("Where do you record a visit? Could the maze itself hold that?"),
    ),
    "wrong-colouring": (
        N_("The colouring is wrong"),
        "",
        N_("Follow your code in this maze. Find the first cell that gets a colour you did not expect."),
    ),
}
