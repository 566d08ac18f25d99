"""Kinds of exercise. None knows a programming language."""
