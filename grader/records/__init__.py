"""The facts of a term, in SQLite or PostgreSQL. Each function takes the connection of an open transaction."""
