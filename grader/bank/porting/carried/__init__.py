"""Modules that are copied beside ported tests. They need only the standard library."""
