"""C, through the system's compiler."""
