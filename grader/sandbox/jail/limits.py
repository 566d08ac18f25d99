"""Resource limits, where the platform has them."""

import sys

FILE_BYTES = 8 << 20
OPEN_FILES = 64
STACK_BYTES = 8 << 20


def restrict(memory_mb: int, cpu_seconds: int) -> list[str]:
    """Returns the protections that now hold."""
    if sys.platform == "win32":
        return []
    import resource

    def cap(limit: int, value: int) -> None:
        hard = resource.getrlimit(limit)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(limit, (value, value))

    cap(resource.RLIMIT_CORE, 0)
    cap(resource.RLIMIT_NOFILE, OPEN_FILES)
    cap(resource.RLIMIT_FSIZE, FILE_BYTES)
    cap(resource.RLIMIT_CPU, cpu_seconds)
    if sys.platform != "linux":  # macOS does not enforce RLIMIT_AS
        return ["cpu", "file-size"]
    cap(resource.RLIMIT_STACK, STACK_BYTES)
    cap(resource.RLIMIT_AS, memory_mb << 20)
    return ["cpu", "file-size", "memory"]
