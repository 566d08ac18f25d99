"""Tells from the text of code which files it uses."""

import re
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from os.path import basename, splitext
from pathlib import PurePosixPath

from grader.assignment.copies import without_comments
from grader.plugins.language import Language


def is_imported(path: str, code: str) -> bool:
    file = PurePosixPath(path)
    stem = re.escape(file.parent.name if file.stem == "__init__" and file.parent.name else file.stem)
    return bool(
        re.search(rf"(?m)^[ \t]*(>>> )?(import|from)\b.*\b{stem}\b|\bnew {stem}\b|(?<![\w.]){stem}\.\w+ *\(", code)
    )


def is_mentioned(path: str, text: str) -> bool:
    """Whether the text has the file's name, or that of a folder that it is in."""
    return any(_has_word(part, text) for part in PurePosixPath(path).parts)


def is_used(path: str, code: str, language: Language) -> bool:
    """Whether the code imports the file or has its name. A variable that is called the same does not count."""
    file = PurePosixPath(path)
    if _has_word(file.name, code) or _is_quoted(file.stem, code):
        return True
    is_class = file.stem[:1].isupper() and _has_word(file.stem, code)
    return path.endswith(language.suffixes) and (is_class or is_imported(path, code))


def only_for(files: Mapping[str, bytes], secret: str, public: str, language: Language) -> set[str]:
    """The files that the `secret` code uses, itself or through others of them, and that the rest does not."""
    sources = {
        path: without_comments(language.text(content), language)
        for path, content in files.items()
        if path.endswith(language.suffixes)
    }

    def reached(code: str, among: set[str], other: str) -> set[str]:
        found: set[str] = set()
        while code:
            new = {path for path in among - found if is_used(path, code, language) or _in_folder(path, code, other)}
            found |= new
            code = "\n".join(sources.get(path, "") for path in new).strip()
        return found

    public, secret = without_comments(public, language), without_comments(secret, language)
    suspects = reached(secret, set(files), public)
    public = "\n".join([public, *(text for path, text in sources.items() if path not in suspects)])
    data = set(files).difference(sources)
    built = _spelt_out(data, "\n".join([secret, *(sources.get(path, "") for path in suspects)]))
    suspects |= with_namesakes(suspects | built, data) - _spelt_out(data, public)
    return suspects - reached(public, suspects, secret)


def with_namesakes(chosen: Collection[str], paths: Iterable[str]) -> set[str]:
    """Those of the paths that are chosen, or differ from one that is only in the suffix, as 7.out does from 7.in."""
    stems = {splitext(path)[0] for path in chosen}
    return {path for path in paths if splitext(path)[0] in stems}


def _spelt_out(paths: Collection[str], code: str) -> set[str]:
    """The files whose names the code may build or search for, as `f"case{n}.in"` and `"*.in"` do."""
    joined = re.sub(r"""["']\s*\+[^"'\n]{1,80}\+\s*["']""", "*", code)
    names = set(re.findall(r"""["'/]([^"'/\s]{1,80}\.\w+)(?=["'])""", joined))
    patterns = {re.sub(r"\{.*?\}|%\d*[ds]", "*", name) for name in names}
    return {path for pattern in patterns if "*" in pattern for path in paths if fnmatchcase(basename(path), pattern)}


def _in_folder(path: str, code: str, other: str) -> bool:
    """Whether the code names a folder of this file, and the `other` code does not."""
    return any(_is_quoted(name, code) and not _is_quoted(name, other) for name in PurePosixPath(path).parent.parts)


def _has_word(word: str, text: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def _is_quoted(name: str, code: str) -> bool:
    return name in code and bool(re.search(rf"[\"'/]{re.escape(name)}[\"'/]", code))
