"""Small changes that might fix a Python file."""
