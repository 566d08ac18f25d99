"""What languages share: a view of a syntax tree, and the edits and mutants that are written over it."""
