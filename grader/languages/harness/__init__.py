"""Code for any language that may also run inside the sandbox, and so uses only the standard library."""
