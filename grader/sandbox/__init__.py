"""Runs untrusted programs. See docs/about/security.md."""
