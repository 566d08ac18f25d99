"""Small changes to a Java file: candidates for a fix and, applied to a reference, its mutants."""
