"""The hooks, the parts that they add, and the registry that collects them."""
