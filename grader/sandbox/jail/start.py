"""Where a sandbox begins: `start.py serve LIBRARIES [MODULE...]`, or `start.py PROGRAM` with no fork server."""

import json
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

PACKAGE_PARENT = os.path.abspath(os.path.join(__file__, *[os.pardir] * 4))


def load(module: str, *path: str) -> Any:
    """Import one of our modules, without leaving site-packages on the path."""
    before = len(sys.path)
    sys.path += [PACKAGE_PARENT, *path]
    try:
        return import_module(module)
    finally:
        del sys.path[before:]


def become(program: dict[str, Any], protections: list[str]) -> NoReturn:
    """Tell the grader what holds, before any untrusted code can speak, and hand over."""
    os.write(1, json.dumps(protections).encode() + b"\n")
    if program["waits"]:  # for its files
        os.read(0, 1)
    os.environ.update(program["variables"])
    if program["module"]:
        sys.modules[program["module"]].main()
    elif sys.platform == "win32":  # exec there ends this process, which the grader waits for
        import subprocess

        status = subprocess.call(program["command"], stdin=0, stdout=1, creationflags=subprocess.DETACHED_PROCESS)
        os._exit(status - (1 << 32) if status >> 31 else status)  # it takes the same 32 bits with a sign
    else:
        os.execv(program["command"][0], program["command"])
    os._exit(0)


def main() -> None:
    del sys.path[0]
    if sys.argv[1] == "serve":
        for module in sys.argv[3:]:
            with suppress(ImportError):  # its library is elsewhere: the first request for it says where
                load(module, sys.argv[2])
        load("grader.sandbox.jail.server").serve(load, become)
        os._exit(0)  # the grader is waiting, and there is nothing left to tidy
    program = json.loads(sys.argv[1])
    if program["module"]:
        load(program["module"], *program["path"])
    policy = program["policy"]
    become(program, load("grader.sandbox.jail.limits").restrict(policy["memory_mb"], policy["cpu_seconds"]))


if __name__ == "__main__":
    main()
