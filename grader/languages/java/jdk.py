"""Finds the JDK, and says how to start a confined JVM from it."""

import locale
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader import N_, Policy, Program, UsageError, _
from grader.languages.java.paths import from_scratch, short_path

OLDEST = 17
ARCHIVE = "classes.jsa"
OVERHEAD_MB = 1024
"""Address space beyond the heap: under 600 for the JVM itself, and the rest for a student's threads."""
UTF8_LOCALE = ("/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8")
"""Without a UTF-8 locale, the JVM cannot open a path that is not ASCII."""
OPTIONS = (
    "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xms32m", "-Xshare:auto", "-XX:-UsePerfData",
    "-XX:ReservedCodeCacheSize=48m", "-XX:CompressedClassSpaceSize=48m", "-XX:MaxMetaspaceSize=128m",
    "-XX:MaxDirectMemorySize=32m", "-XX:ActiveProcessorCount=2", "-XX:+DisableAttachMechanism", "-Xrs",
    # Otherwise the JVM walks the whole of our large stack when it overflows, which can double the time to say so.
    "-XX:StackReservedPages=0",
    # Standard output is for replies alone.
    "-Xlog:disable", "-XX:+DisplayVMOutputToStderr", "-XX:+SuppressFatalErrorMessage",
    "-Dfile.encoding=UTF-8", "-Dstdin.encoding=UTF-8",
    "-Dline.separator=\n", "-Duser.language=en", "-Duser.timezone=UTC",
    "-Djava.io.tmpdir=.", "-Djava.awt.headless=true",
)  # fmt: skip
HOW_TO_INSTALL = {
    "linux": N_("On Debian, install default-jdk-headless; on Ubuntu 22.04, openjdk-17-jdk-headless."),
    "win32": N_("Run `winget install EclipseAdoptium.Temurin.21.JDK`, then open a new terminal."),
    "darwin": N_("Install Temurin from adoptium.net, or run `brew install --cask temurin`."),
}

OPEN_JAVAC = "--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED"


class Jdk(NamedTuple):
    home: Path
    version: str
    libraries: tuple[str, ...] = ()
    """Jars for the class path of its compiler and of the code that it runs."""

    def tool(self, name: str) -> str:
        return short_path(self.home / "bin" / (f"{name}.exe" if sys.platform == "win32" else name))


def find_jdk() -> Jdk:
    jdk = _find(os.environ.get("JAVA_HOME"), os.environ.get("PATH"))
    if not jdk:
        message = _("Grading Java needs a JDK, version {version} or later, on PATH or in JAVA_HOME.")
        advice = HOW_TO_INSTALL.get(sys.platform, HOW_TO_INSTALL["linux"])
        raise UsageError(message.format(version=OLDEST) + " " + _(advice))
    return jdk


@cache
def _find(java_home: str | None, path: str | None) -> Jdk | None:
    for folder in ([os.path.join(java_home, "bin")] if java_home else []) + (path or "").split(os.pathsep):
        javac = shutil.which("javac", path=folder)
        jdk = _describe(Path(javac).resolve()) if javac else None
        if jdk and int(re.split(r"\D", jdk.version)[0]) >= OLDEST:
            return jdk
    return None


def run_tool(
    *command: str, seconds: float, folder: Path | None = None, environment: dict[str, str] | None = None
) -> tuple[int, bytes]:
    """Runs a command of the JDK, and returns its exit status and all that it printed."""
    # A pipe would stay open while any process that the tool left behind lives, as Wine's desktop does.
    with tempfile.TemporaryFile() as log:
        done = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=seconds
        )
        log.seek(0)
        return done.returncode, log.read()


def _describe(javac: Path) -> Jdk | None:
    home = javac.parents[1]
    with suppress(OSError, subprocess.SubprocessError):
        # This javac only forwards to a JDK elsewhere, as macOS's or a version manager's does.
        if not (home / "release").is_file():
            _status, printed = run_tool(str(javac), "-J-XshowSettings:properties", "-version", seconds=60)
            settings = printed.decode(locale.getpreferredencoding(False), "surrogateescape")
            if found := re.search(r"java\.home = (.*)", settings):
                home = Path(found[1].strip())
        if version := re.search(r'^JAVA_VERSION="(\d[^"]*)', (home / "release").read_text("latin-1"), re.MULTILINE):
            return Jdk(home, version[1])
    return None


def confined_jvm(jdk: Jdk, harness: Path, main: str, *options: str, heap_mb: int, cpu_seconds: int) -> Program:
    java = jdk.tool("java")
    policy = Policy(
        heap_mb + OVERHEAD_MB,
        cpu_seconds,
        read=(*_files(jdk.home), *UTF8_LOCALE, str(harness.parent), *jdk.libraries),
        execute=(java, *Policy.shared_libraries()),  # the dynamic linker is among them
        secret=Policy.installed_packages(),
        # It can replace itself with a program that is as confined, but never start a second process.
        # JDK 17 makes a socket pair before it uses any file channel; the pair can be connected to nothing else.
        system_calls=("execve", "arch_prctl", "socketpair"),
    )
    if (archive := harness.with_name(ARCHIVE)).exists() and archive.stat().st_size:
        options += (f"-XX:SharedArchiveFile={from_scratch(archive)}",)
    # With libraries come tests, which may load their data files as resources.
    class_path = os.pathsep.join(
        [*map(from_scratch, (str(harness), *jdk.libraries)), *(["."] if jdk.libraries else [])]
    )
    command = (java, *OPTIONS, *options, f"-Xmx{heap_mb}m", "-cp", class_path, f"grader_harness.{main}")
    return Program(policy, command=command)


@cache
def _files(home: Path) -> tuple[str, ...]:
    """The files that a JVM must be able to read.

    Distributions keep a JDK's settings, and conda its libraries, elsewhere.
    """
    folders = [home / "lib", home / "conf"]
    links = [path for folder in folders for path in folder.rglob("*") if path.is_symlink() and path.is_file()]
    beside = [] if home.is_relative_to("/usr") else home.parent.glob("lib*.so*")
    return tuple(map(str, [*folders, home / "release", *links, *beside]))
