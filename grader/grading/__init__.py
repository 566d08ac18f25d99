"""Runs the cases, scores them and hides what students may not see."""
