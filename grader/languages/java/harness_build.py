"""Builds the harness once for each JDK, in the user's cache. Sandboxed code can read it but not write it."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader import GraderFault, Program, cache_folder
from grader.languages.java.jdk import ARCHIVE, OPEN_JAVAC, OPTIONS, Jdk, run_tool
from grader.languages.java.paths import short_path, temporary_folder

SOURCES = sorted(Path(__file__).with_name("harness").glob("*.java"))
JAR = "harness.jar"
BUILD_SECONDS = 600
OTHER_BUILDS_KEPT = 2
IDLE_SECONDS = 3600
"""A build that was used more recently may belong to a grader that is still running."""


def harness_jar(jdk: Jdk) -> Path:
    jdk = jdk._replace(libraries=())
    jar = _harness_jar(jdk)
    if not os.path.isfile(jar):  # the cache was emptied while this process ran, or it has changed its user
        _harness_jar.cache_clear()
        jar = _harness_jar(jdk)
    with suppress(OSError):
        os.utime(jar.parent)  # its date says when it was last used
    return jar


@cache
def _harness_jar(jdk: Jdk) -> Path:
    identity = repr((jdk, OPTIONS, os.stat(jdk.tool("java")).st_mtime))
    key = hashlib.sha256(b"\0".join([identity.encode(), *map(Path.read_bytes, SOURCES)])).hexdigest()[:20]
    if folder := cache_folder(f"java-{key}"):
        with suppress(OSError):  # a full disk
            _prune(folder)
            return _archived(jdk, _built(jdk, folder.absolute()))
    return _built(jdk, temporary_folder())


def _prune(current: Path) -> None:
    """Removes old builds. Each update of the JDK or of the grader leaves one behind."""
    with suppress(OSError):  # another grader is pruning too
        used = {folder: folder.stat().st_mtime for folder in current.parent.glob("java-*") if folder != current}
        for folder in sorted(used, key=used.__getitem__, reverse=True)[OTHER_BUILDS_KEPT:]:
            if time.time() - used[folder] > IDLE_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _checksum(file: Path) -> bytes:
    checksum = 0
    with file.open("rb") as stream:  # in pieces, which is twice as quick for the archive of classes
        while piece := stream.read(1 << 16):
            checksum = zlib.crc32(piece, checksum)
    return b"%08x" % checksum


def _is_intact(file: Path) -> bool:
    try:
        return file.with_suffix(".crc").read_bytes() == _checksum(file)
    except OSError:
        return False


def _install(new: Path, place: Path) -> None:
    """Moves a built file and its checksum into place.

    Each step is atomic, so graders may race: at worst, the next one builds the file again.
    """
    new.with_suffix(".crc").write_bytes(_checksum(new))
    new.replace(place)
    new.with_suffix(".crc").replace(place.with_suffix(".crc"))


def _built(jdk: Jdk, folder: Path) -> Path:
    if not _is_intact(folder / JAR):
        with tempfile.TemporaryDirectory(dir=folder) as work:
            _compile(jdk, Path(work))
            os.utime(Path(work, JAR), (0, 0))  # the archive is valid only for a jar of the same date
            _install(Path(work, JAR), folder / JAR)
    return folder / JAR


def _archived(jdk: Jdk, jar: Path) -> Path:
    """Adds an archive of the classes in the JVM's own format, which starts a third faster.

    An empty archive records that making it failed.
    """
    if not _is_intact(jar.with_name(ARCHIVE)):
        with tempfile.TemporaryDirectory(dir=jar.parent) as work:
            options = [*OPTIONS, "-Xmx256m", f"-XX:ArchiveClassesAtExit={ARCHIVE}", "-cp", short_path(jar)]
            status, _printed = _run(jdk.tool("java"), *options, "grader_harness.Rehearsal", folder=Path(work))
            whole = Path(work, "empty" if status else ARCHIVE)
            whole.touch()
            _install(whole, jar.with_name(ARCHIVE))
    return jar


def _run(*command: str, folder: Path) -> tuple[int, bytes]:
    try:
        return run_tool(*command, seconds=BUILD_SECONDS, folder=folder, environment=Program.environment())
    except subprocess.TimeoutExpired:
        raise GraderFault(f"{command[0]} did not finish in {BUILD_SECONDS} seconds. Try again.") from None


def _compile(jdk: Jdk, work: Path) -> None:
    import zipfile  # only the first run on a machine needs it

    options = ["-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData", "-proc:none", "-XDstringConcat=inline", "-cp", "."]
    for source in SOURCES:  # on Windows, javac cannot be given a path with a Korean user name in it
        shutil.copyfile(source, work / source.name)
    status, printed = _run(
        jdk.tool("javac"), *options, OPEN_JAVAC, "-d", ".", *(source.name for source in SOURCES), folder=work
    )
    if status or not any(work.rglob("*.class")):
        complaint = printed.decode(errors="replace")[-1000:]
        raise GraderFault(f"The JDK in {jdk.home} could not compile the harness: {complaint}")
    with zipfile.ZipFile(work / JAR, "w") as jar:
        for file in sorted(work.rglob("*.class")):
            jar.write(file, file.relative_to(work))
