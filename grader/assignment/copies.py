"""Recognises copies of files that students must not get."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from grader.decoding import decode_text
from grader.files import PROJECT_FILES
from grader.plugins.language import Language

DISTINCTIVE = 40
"""A text with fewer characters than this may turn up inside another by chance."""
ARCHIVES = (".zip", ".jar", ".pyz", ".egg", ".tar", ".gz", ".tgz", ".bz2", ".xz")
BACKUP_WORDS = r"old|orig|backup|bak|copy|draft|final|sol|soln|solution|solved|answer|key|사본|복사본|정답|\(\d+\)"


class Originals:
    """Files to keep from students, by path: `Originals({"price.py": content}, python).held_in(path, other)`."""

    def __init__(self, files: Mapping[str, bytes], language: Language) -> None:
        self._files, self._language = files, language

    def held_in(self, path: str, content: bytes) -> str:
        """The path of an original that this file holds whole, comments and line ends aside. Empty if there is none."""
        text = self._code(path, content)
        for original, code in self._codes.items():
            if code == text or (len(code) >= DISTINCTIVE and code in text):
                return original
        return ""

    def behind(self, path: str, content: bytes, public: Mapping[str, bytes]) -> str:
        """The path of an original of which this file is a draft, another solution, a backup, a build or an archive.

        The lines of the `public` files are no sign of that.
        """
        names = [path, *(_members(content) if path.lower().endswith(ARCHIVES) else ())]
        lines, known = self._lines(path, content), set[str]().union(*map(self._lines, public, public.values()))
        for original, own in self._own_lines.items():
            if is_backup_name(path, original) or any(_stem(name) == _stem(original) for name in names[1:]):
                return original
            shared, whole = (sum(map(len, part - known)) for part in (own & lines, own))
            if (shared >= DISTINCTIVE and shared > whole / 2) or self._solves(path, content, original):
                return original
        return ""

    def has_functions_of(self, path: str, content: bytes) -> bool:
        """Whether it has all the public functions of an original, as a solution under another class's name does."""
        own = self._functions(path, content)
        return any(wanted and wanted <= own for wanted in map(self._functions, self._files, self._files.values()))

    def has_shape_of(self, path: str, content: bytes) -> bool:
        """Whether it could be an original under other names: it has as many functions, with as many parameters."""
        own = self._arities(path, content)
        return any(wanted and not wanted - own for wanted in map(self._arities, self._files, self._files.values()))

    def _arities(self, path: str, content: bytes) -> Counter[int]:
        public = self._functions(path, content)
        outline = self._language.outline(self._language.text(content)) if public else ()
        return Counter(len(function.parameters) for function in outline if function.name in public)

    def _functions(self, path: str, content: bytes) -> frozenset[str]:
        return _public_functions(content, self._language) if path.endswith(self._language.suffixes) else frozenset()

    def _solves(self, path: str, content: bytes, original: str) -> bool:
        """Whether it defines all that the original does, or is named after it and defines some."""
        wanted = self._names(original, self._files[original])
        shared = wanted & self._names(path, content)
        return bool(shared) and (shared == wanted or _stem(original).casefold() in _stem(path).casefold())

    def _names(self, path: str, content: bytes) -> frozenset[str]:
        return own_names(content, self._language) if path.endswith(self._language.suffixes) else frozenset()

    @cached_property
    def _codes(self) -> dict[str, str]:
        """An empty file gives nothing away, nor does an `__init__` that only gathers a package's names."""
        codes = {path: self._code(path, content) for path, content in self._files.items()}
        return {
            path: code
            for path, code in codes.items()
            if code and (_stem(path) != "__init__" or any(name[0] != "_" for name in self._language.defines(code)))
        }

    @cached_property
    def _own_lines(self) -> dict[str, set[str]]:
        return {path: self._lines(path, self._files[path]) for path in self._codes}

    def _code(self, path: str, content: bytes) -> str:
        return _bare_text(content, path.endswith(self._language.suffixes), self._language)

    def _lines(self, path: str, content: bytes) -> set[str]:
        """Letters and digits only, so that a line is also found in a notebook or a page."""
        return set(re.sub(r"[^\w\n]+", "", self._code(path, content).replace("\\n", "")).split("\n"))


@lru_cache(maxsize=PROJECT_FILES)
def _bare_text(content: bytes, is_source: bool, language: Language) -> str:
    text = without_comments(language.text(content), language) if is_source else language.text(content)
    return "\n".join(filter(None, map(str.rstrip, text.splitlines())))


@lru_cache(maxsize=PROJECT_FILES)
def own_names(source: bytes, language: Language) -> frozenset[str]:
    """What a source file defines, less the names that any file may have."""
    return frozenset(
        name for name in language.defines(language.text(source)) if name not in ("main", "") and name[0] != "_"
    )


@lru_cache(maxsize=PROJECT_FILES)
def _public_functions(source: bytes, language: Language) -> frozenset[str]:
    return frozenset(language.public_functions(language.text(source)))


def is_assignment(path: str, content: bytes) -> bool:
    """Whether a file is an assignment's YAML. Another version of it has hidden cases too."""
    keys = re.findall(r"(?m)^\W*(format|kind)\W*:", decode_text(content) or "") if ".y" in path.lower() else ()
    return len(set(keys)) == 2


def without_comments(source: str, language: Language) -> str:
    return re.sub(language.syntax, lambda token: "" if token.lastgroup == "comment" else token[0], source)


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]


def is_backup_name(path: str, original: str) -> bool:
    """Whether a name is a copy's: for price.py, price.py.txt, #price.py#, price_old.py or price.cpython-312.so."""
    name, own, stem = PurePosixPath(path).name, PurePosixPath(original).name, re.escape(_stem(original))
    marked = rf"{stem}[ _-]*({BACKUP_WORDS})[ _\d]*|({BACKUP_WORDS})( of)?[ _-]+{stem}"
    pattern = rf"#?{re.escape(own)}[.#].*|({marked})(\..*)?|{stem}\.(.*\.)?(so|pyd|pyo)"
    return bool(re.fullmatch(pattern, name, re.IGNORECASE))


def _members(archive: bytes) -> list[str]:
    import tarfile
    import zipfile

    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError), zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return opened.namelist()
    with suppress(tarfile.TarError, OSError, EOFError), tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return tar.getnames()
    return []
