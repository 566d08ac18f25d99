"""Assignments that an instructor's existing test suite grades."""
