import random
from itertools import permutations, product

import pytest
from helpers import REFERENCE, SAMPLES, bundled, codes, edited, grade_text, small_maze_assignment
from hypothesis import given
from hypothesis import strategies as st

from grader.assignment.exercise import Exercise
from grader.kinds.grid.cells import DIRECTIONS
from grader.kinds.maze.colouring import can_walk, colouring_faults
from grader.kinds.maze.mazes import Maze, format_maze

ORDERS = list(permutations(DIRECTIONS))


def solve(grid, order):
    """`order` gives the directions to try at each cell. Returns the final grid and the cells as entered."""
    cells, entered = [list(row) for row in grid], []

    def go(x, y):
        if not (0 <= x < len(grid) and 0 <= y < len(grid[0])) or cells[x][y]:
            return False
        cells[x][y] = 3
        entered.append((x, y))
        if (x, y) == grid.exit or any(go(x + a, y + b) for a, b in order()):
            return True
        cells[x][y] = 2
        return False

    go(*grid.start)
    return tuple(map(tuple, cells)), entered


def grids(largest):
    def of_size(size):
        row = st.tuples(*[st.sampled_from([0, 0, 0, 1])] * size[1])
        cell = st.tuples(*(st.integers(0, side - 1) for side in size))
        return st.builds(Maze, st.tuples(*[row] * size[0]), st.tuples(cell, cell))

    return st.tuples(*[st.integers(1, largest)] * 2).flatmap(of_size)


@given(grids(9), st.integers())
def test_every_order_and_random_orders_pass(grid, seed):
    chance = random.Random(seed)
    for order in [*(lambda fixed=fixed: fixed for fixed in ORDERS), *[lambda: chance.choice(ORDERS)] * 5]:
        after, entered = solve(grid, order)
        for witness in (entered, entered[::-1], ()):
            assert colouring_faults(grid, after, witness) == {}


def brute_force_accepts(before, after):
    cells = set(product(range(len(before)), range(len(before[0]))))
    having = lambda grid, colour: {(x, y) for x, y in cells if grid[x][y] == colour}  # noqa: E731
    beside = lambda a, b: abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1  # noqa: E731

    def spread(found, over):
        more = {cell for cell in over - found if any(beside(cell, other) for other in found)}
        return spread(found | more, over) if more else found

    def walks(cell, left):
        return any(walks(on, left - {on}) for on in left if beside(cell, on)) if left else cell == goal

    (start, goal), path, dead = before.ends, having(after, 3), having(after, 2)
    reach = spread({start} & having(before, 0), having(before, 0))
    if having(before, 1) != having(after, 1):
        return False
    if goal not in reach:
        return dead == reach and not path
    return (
        start in path
        and walks(start, path - {start})
        and not any(beside(cell, other) for cell in dead for other in having(after, 0) | {goal})
        and dead <= spread(path, dead)
    )


def test_agrees_with_brute_force_on_corrupted_grids():
    chance, verdicts = random.Random(7), set()
    for _ in range(4000):
        rows, columns = chance.randint(1, 4), chance.randint(1, 4)
        ends = [(chance.randrange(rows), chance.randrange(columns)) for _ in range(2)]
        grid = Maze([tuple(int(chance.random() < 0.2) for _ in range(columns)) for _ in range(rows)], ends)
        after, entered = solve(grid, lambda: chance.choice(ORDERS))
        cells = [list(row) for row in after]
        for _ in range(chance.randint(1, 3)):
            cells[chance.randrange(rows)][chance.randrange(columns)] = chance.choice([0, 1, 2, 3, 3, 3])
        after = tuple(map(tuple, cells))
        accepted = not colouring_faults(grid, after, entered)
        assert accepted == brute_force_accepts(grid, after), (grid, after)
        verdicts.add(accepted)
    assert verdicts == {True, False}


def test_a_dead_end_behind_walls_cannot_have_been_visited():
    grid = Maze(((0, 0, 0), (1, 1, 0), (0, 1, 0)), ((0, 0), (2, 2)))
    assert colouring_faults(grid, ((3, 3, 3), (1, 1, 3), (0, 1, 3))) == {}
    assert "(2,0) is not joined" in colouring_faults(grid, ((3, 3, 3), (1, 1, 3), (2, 1, 3)))["dead_ends"]


def test_a_large_blob_is_decided_within_the_bound():
    assert can_walk(set(product(range(15), repeat=2)), (0, 0), (14, 14))
    assert not can_walk(set(product(range(14), repeat=2)), (0, 0), (13, 13))


def case_grid(name):
    return next(case.data for case in bundled("maze").cases if case.name == name)


def test_reference_colours_the_course_mazes_as_the_course_does():
    runs = dict(zip((case.name for case in bundled("maze").cases), bundled("maze").expected, strict=True))
    found = [
        ("/".join("".join(map(str, row)) for row in run.globals["maze"]), run.calls, run.depth)
        for run in (runs["exercise"], runs["lecture"])
    ]
    assert found == [
        ("32222221/31112121/31212221/33211122/13112211/03333121/10113331/00111133", 108, 15),
        ("32222221/31121121/32212221/31221122/31112211/31333121/33313331/01110133", 120, 17),
    ]


@pytest.mark.parametrize(("name", "direction"), list(zip(("up", "right", "down", "left"), DIRECTIONS, strict=True)))
def test_a_case_forces_each_direction(name, direction):
    grid = case_grid(f"must-go-{name}")
    assert grid.way_out
    assert solve(grid, lambda: [other for other in DIRECTIONS if other != direction])[0][-1][-1] != 3


def test_no_order_avoids_every_dead_end_of_a_maze_with_a_way_out():
    grid = case_grid("dead-ends-in-any-order")
    assert grid.way_out
    assert all(any(2 in row for row in solve(grid, lambda order=order: order)[0]) for order in ORDERS)


def test_generated_cases_never_change():
    assert format_maze(case_grid("random-7-sealed")) == "0100001/0101000/0011100/1010100/0001100/0000110/1000110"


@pytest.mark.parametrize("body", ["", "    return True\n", "    return False\n", "    return not maze[x][y]\n"])
def test_no_search_scores_under_15(body):
    stub = bundled("maze").stub(bundled("maze").registry.languages["python"])
    assert grade_text(edited(stub, '    """\n\n', f'    """\n{body}\n')).score < 15


@pytest.mark.parametrize("name", ["leaves_dead_ends_green.py", "resets_dead_ends.py"])
def test_a_slip_in_the_dead_end_colour_keeps_half(name):
    assert grade_text((SAMPLES / name).read_text()).score >= 50


def test_exact_order_is_an_option():
    other_order = (SAMPLES / "correct_loop_over_offsets.py").read_text()
    assert grade_text(other_order, Exercise(small_maze_assignment())).passed
    exact = Exercise(small_maze_assignment("order: exact"))
    assert grade_text(REFERENCE, exact).passed
    assert codes(grade_text(other_order, exact)) == ["wrong-colouring"]


def test_colours_come_from_the_assignment():
    file = small_maze_assignment("colours: {blocked: 3, path: 2}")
    swapped = (SAMPLES / "swaps_the_colours.py").read_text()
    file.with_name("solution.py").write_text(swapped)
    assert grade_text(swapped, Exercise(file)).passed
    assert codes(grade_text(REFERENCE, Exercise(file))) == ["colours-swapped"]
