"""For each finding code of a search on a grid: its title, the idea behind it, and a question."""

from grader import N_

LESSONS = {
    "missing-visited-mark": (
        N_("The search walks in circles"),
        N_("Progress: marking a cell leaves fewer cells to search. Without it, the calls never reach a base case."),
        N_("When the search comes back to a cell, what tells it that it has been there?"),
    ),
    "missing-bounds-check": (
        N_("The search steps outside the grid"),
        N_("Base case: a position outside the grid needs its answer before the grid is read."),
        N_("Which rows and columns exist? Does your test cover all four edges, and does it come first?"),
    ),
    "missing-direction": (
        N_("One direction is never tried"),
        N_("A call is done with its cell only when it has tried every neighbour."),
        N_("Write down the neighbours that your calls reach from one cell. Which is missing?"),
    ),
    "illegal-move": (
        N_("The search makes a move that is not allowed"),
        N_("One step leads to a neighbouring cell. The task says which cells are neighbours."),
        N_("Draw where each of your calls goes from one cell. Which one is not a neighbour?"),
    ),
    "through-wall": (
        N_("The search enters a cell that is not open"),
        N_("Base case: the search may enter only an open cell. This is true for the start too."),
        N_("Which values does your test accept? Is every cell tested, the first one included?"),
    ),
}
