"""Assignments in which students write the tests, and are graded by which faulty programs those catch."""
