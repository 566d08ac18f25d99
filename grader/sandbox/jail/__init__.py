"""The part of the sandbox that runs in the child process. Standard library only."""
