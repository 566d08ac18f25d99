"""Resource limits, where the platform has them."""

import os
import sys

FILE_BYTES = 8 << 20
OPEN_FILES = 64
STACK_BYTES = 8 << 20
MEM_COMMIT, MEM_RELEASE, PAGE_READWRITE = 0x1000, 0x8000, 0x4


def restrict(memory_mb: int, cpu_seconds: int) -> list[str]:
    """Returns the protections that now hold."""
    if sys.platform == "win32":
        os.read(0, 1)  # the grader sends a byte once this process is in its job
        return ["cpu"] if _can_commit(memory_mb << 20) else ["cpu", "memory"]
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


if sys.platform == "win32":

    def _can_commit(size: int) -> bool:
        """Wine takes a job's limit on memory and ignores it. The pages are never touched, so trying costs nothing."""
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.VirtualAlloc.restype = ctypes.c_void_p
        address = kernel.VirtualAlloc(None, ctypes.c_size_t(size), MEM_COMMIT, PAGE_READWRITE)
        return bool(address and kernel.VirtualFree(ctypes.c_void_p(address), ctypes.c_size_t(0), MEM_RELEASE))
