"""Java submissions. See docs/reference/languages.md."""
