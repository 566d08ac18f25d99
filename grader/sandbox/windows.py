"""Job objects. Only Windows can import this."""

import ctypes
import sys
from ctypes import c_int64, c_size_t, c_uint32, c_uint64, c_void_p

assert sys.platform == "win32"

ACCOUNTING, LIMITS = 1, 9
"""JobObjectBasicAccountingInformation and JobObjectExtendedLimitInformation."""
PROCESS_TIME, ACTIVE_PROCESSES, PROCESS_MEMORY = 0x2, 0x8, 0x100
NO_CRASH_DIALOG, KILL_ON_CLOSE = 0x400, 0x2000
MAY_SET_QUOTA, MAY_TERMINATE = 0x100, 0x1
TICKS_PER_SECOND = 10_000_000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p


class _Limits(ctypes.Structure):
    _fields_ = (
        ("process_time", c_int64),
        ("job_time", c_int64),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("active_processes", c_uint32),
        ("affinity", c_size_t),
        ("priorities", c_uint32 * 2),
        ("io_counters", c_uint64 * 6),
        ("process_memory", c_size_t),
        ("job_memory", c_size_t),
        ("peaks", c_size_t * 2),
    )


class _Accounting(ctypes.Structure):
    _fields_ = (("user", c_int64), ("kernel", c_int64), ("this_period", c_int64 * 2), ("counts", c_uint32 * 4))


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class JobObject:
    """Limits a process and all that it starts. They end when the job is closed, as it is however the grader ends."""

    def __init__(self, pid: int, *, memory_mb: int, cpu_seconds: int, processes: int) -> None:
        limits = _Limits(
            flags=PROCESS_TIME | ACTIVE_PROCESSES | PROCESS_MEMORY | NO_CRASH_DIALOG | KILL_ON_CLOSE,
            process_time=cpu_seconds * TICKS_PER_SECOND,
            active_processes=processes,
            process_memory=min(memory_mb << 20, sys.maxsize),
        )
        self._handle = c_void_p(_checked(_kernel.CreateJobObjectW(None, None)))
        process = c_void_p(_kernel.OpenProcess(MAY_SET_QUOTA | MAY_TERMINATE, False, pid))
        try:
            _checked(process.value)
            _checked(_kernel.SetInformationJobObject(self._handle, LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)))
            _checked(_kernel.AssignProcessToJobObject(self._handle, process))
        except OSError:
            self.close()
            raise
        finally:
            _kernel.CloseHandle(process)

    def cpu_seconds(self) -> float:
        used = _Accounting()
        _kernel.QueryInformationJobObject(self._handle, ACCOUNTING, ctypes.byref(used), ctypes.sizeof(used), None)
        return float(used.user + used.kernel) / TICKS_PER_SECOND

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        _kernel.CloseHandle(self._handle)
