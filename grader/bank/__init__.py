"""For assignment authors: checking a bank, and starting an assignment."""
