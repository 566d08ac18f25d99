"""The part that runs in the sandbox. It needs pytest, which also runs unittest's and doctest's tests."""
