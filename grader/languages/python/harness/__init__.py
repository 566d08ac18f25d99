"""Runs inside the sandbox, beside the student's code. Standard library only."""
