"""Runs untrusted programs. See docs/security.md."""
