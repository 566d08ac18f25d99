"""Answers that are looked at: a turtle's drawing, a plot and a table. Each is compared by its content, and shown."""
