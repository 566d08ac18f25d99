import unittest
from itertools import permutations

import triangle

KINDS = {(5, 5, 5): "equilateral", (5, 5, 8): "isosceles", (4, 5, 6): "scalene", (2, 3, 5): "impossible"}


class TriangleTest(unittest.TestCase):
    def test_every_order(self):
        for sides, kind in KINDS.items():
            for order in permutations(sides):
                self.assertEqual(triangle.classify(*order), kind)

    def test_no_length(self):
        self.assertRaises(ValueError, triangle.classify, 3, 0, 3)
