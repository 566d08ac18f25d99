"""Exercises in which a function is called and its result compared with the reference's."""
