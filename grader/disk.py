"""Students' file names on this machine's disk."""

import hashlib
import io
import os
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def from_disk(name: str) -> str:
    """Decodes a file name, as UTF-8 whatever the locale says."""
    return os.fsencode(name).decode(errors="backslashreplace")


def to_disk(name: str) -> str:
    return os.fsdecode(name.encode())


def safe_name(name: str, longest: int = 50) -> str:
    """Returns a file name that every system accepts."""
    name = name if len(name) <= longest else name[: longest - 10] + name[-10:]
    name = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. ]|[. ]$', "_", name)
    return f"_{name}" if re.match(r"(con|prn|aux|nul|com\d|lpt\d|)(\.|$)", name, re.IGNORECASE) else name


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def checksum_of(file: Path) -> str | None:
    """The checksum of a plain file, or None for anything else."""
    return checksum(file.read_bytes()) if file.is_file() and not file.is_symlink() else None


@contextmanager
def laid_out(files: dict[str, bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="grade-") as folder:
        for name, data in files.items():
            file = Path(folder, to_disk(name))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        yield Path(folder)


def file_mode(content: bytes) -> int:
    return 0o755 if content.startswith(b"#!") else 0o644


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files give the same bytes."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100000 | file_mode(content)) << 16  # Unix, a plain file
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
