"""Colouring a maze by recursive backtracking."""
