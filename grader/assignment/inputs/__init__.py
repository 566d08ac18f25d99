"""Inputs that are not among an assignment's cases: those of hints, of `grade trace` and of checking a fix."""
