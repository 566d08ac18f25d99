"""Java submissions. See docs/java.md."""
