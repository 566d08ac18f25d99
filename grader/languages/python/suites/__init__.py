"""pytest, unittest and doctest suites."""
