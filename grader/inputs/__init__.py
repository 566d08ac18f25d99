"""Inputs that are not among an assignment's cases: those of hints, of `grade trace` and of checking a bank.

`domain` alone says what is like the examples. `drawing`, `guessing` and `shrinking` only propose inputs.
"""
