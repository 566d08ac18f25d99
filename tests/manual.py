"""Reads the manual's pages, and follows their examples as a reader would.

A block whose first line is a comment with a file name, such as `# top_k.py`, is that file on its page.
"""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from helpers import ROOT

from grader.cli import main

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
SOURCE = ("python", "java", "c")
SHELL = ("sh", "console")


class Block(NamedTuple):
    language: str
    text: str

    @property
    def name(self):
        named = re.match(r"(?:#|//|/\*) ([\w/-]+\.\w+)(?: \*/)?\n", self.text)
        return named and named[1]

    def save(self, name=None):
        file = Path(name or self.name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(self.text, "utf-8")


def blocks(page, *languages):
    """The page's examples in these languages, or all of them."""
    return [
        Block(language, re.sub(f"(?m)^{margin}", "", text))
        for margin, language, text in FENCE.findall(page.read_text("utf-8"))
        if language in languages or not languages
    ]


def example(page, part):
    """The text of the page's first example that has `part` in it."""
    return next(block.text for block in blocks(DOCS / page) if part in block.text)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def save_source_files(page):
    for block in blocks(page, *SOURCE):
        if block.name:
            block.save()


def script(block):
    """What a reader types. In a `console` block, that is the lines with a prompt."""
    text = block.text.replace("\\\n", " ")
    return "\n".join(re.findall(r"(?m)^\$ (.*)", text)) if block.language == "console" else text


def commands_in(text):
    """The arguments of each `grade` command in a script."""
    found = re.findall(r"(?m)(?:^|&& )(?:sudo -u \w+ )?(?:\w+=\S+ )*(?:\S*/)?grade ([^&|>;\n]*)", text)
    return [shlex.split(arguments, comments=True) for arguments in found]


def commands(page):
    return [arguments for block in blocks(page, *SHELL) for arguments in commands_in(script(block))]


class Reader:
    """Takes a page's blocks in order: saves each file, runs each `grade` command, and checks the output that is shown."""

    def __init__(self, capsys):
        self.capsys = capsys
        self.ran = []
        self.failed = {}

    def follow(self, page, *, skip=(), before=None):
        """Returns each command's exit status, if it is not 0.

        A command that has a part of `skip` in it is not run. `before` maps the start of a block to what the page tells
        the reader to do at that point, as a function of the block.
        """
        printed, steps = None, dict(before or {})
        for block in blocks(page):
            for start in [start for start in steps if block.text.startswith(start)]:
                steps.pop(start)(block)
            if block.name:
                block.save()
            elif block.language == "text" and printed is not None:
                assert [part for part in block.text.split("...\n") if part not in printed] == [], printed
            printed = self.run(block, skip) if block.language in SHELL else None
        assert self.ran and not steps
        return self.failed

    def run(self, block, skip):
        for arguments in commands_in(script(block)):
            command = " ".join(arguments)
            if not any(part in command for part in skip):
                self.ran.append(command)
                if status := main(arguments):
                    self.failed[command] = status
        return self.capsys.readouterr().out
