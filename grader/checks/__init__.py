"""Rules that carry points."""
