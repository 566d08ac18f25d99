"""Exercises in which a program reads standard input and writes standard output."""
