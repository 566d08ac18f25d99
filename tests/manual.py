"""Reads the manual's pages, and follows their examples as a reader would.

A block whose first line is a comment with a file name, such as `# top_k.py`, is that file on its page.
"""

import json
import re
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack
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
    section: int
    """How many headings come before it."""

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
        Block(
            found[2],
            re.sub(f"(?m)^{found[1]}", "", found[3]),
            FENCE.sub("", found.string[: found.start()]).count("\n#"),
        )
        for found in FENCE.finditer(page.read_text("utf-8"))
        if found[2] in languages or not languages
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


def is_part(shown, whole):
    """Whether a JSON example agrees with the real data. It may leave out keys, later items, and text after `...`."""
    if isinstance(shown, dict):
        return all(key in whole and is_part(value, whole[key]) for key, value in shown.items())
    if isinstance(shown, list):
        return len(shown) <= len(whole) and all(map(is_part, shown, whole))
    return shown == whole or (str(shown).endswith(" ...") and whole.startswith(shown[:-4]))


def assert_shown(block, printed):
    """Checks a block of sample output. A line of `...` stands for any lines."""
    if block.language == "json":
        assert is_part(json.loads(block.text), json.loads(printed)), printed
    else:
        parts = re.sub(r"(?m)^\$ .*", "...", block.text).split("...\n")
        assert [part for part in parts if part not in printed] == [], printed


class Reader:
    """Takes a page's blocks in order: saves each file, runs each `grade` command, and checks the output that is shown."""

    def __init__(self, capsys):
        self.capsys = capsys
        self.printed = {}
        self.failed = {}
        self.addresses = {}
        """For each example address, the one on loopback that takes its place."""
        self.running = ExitStack()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def follow(self, page, *, skip=(), before=None):
        """Returns each command's exit status, if it is not 0.

        A command that has a part of `skip` in it is not run. `before` maps the start of a block or of a command to what
        the page tells the reader to do at that point, as a function of the block.
        """
        printed, section, steps = None, 0, dict(before or {})

        def take_steps(text, block):
            for start in [start for start in steps if text.startswith(start)]:
                steps.pop(start)(block)

        for block in blocks(page):
            take_steps(block.text, block)
            if block.name:
                block.save()
            elif block.language in ("text", "json") and printed is not None and block.section == section:
                assert_shown(block, printed)
            printed, section = "" if block.language in SHELL else None, block.section
            for arguments in commands_in(script(block)) if block.language in SHELL else ():
                command = " ".join(arguments)
                if not any(part in command for part in skip):
                    take_steps(f"grade {command}", block)
                    printed += self.run(arguments)
            if block.language == "console":
                assert_shown(block, printed)
                printed = None
        assert self.printed and not steps
        return self.failed

    def run(self, arguments):
        command = " ".join(arguments)
        arguments = [self.addresses.get(argument, argument) for argument in arguments]
        reached = re.findall(r"(?:^login|--to|--scheduler)[ =]([^-]\S*)", " ".join(arguments))
        assert all("://127.0.0.1:" in address for address in reached), "no example may reach another host"
        if arguments[0] == "serve":
            self.serve(arguments)
        elif status := main(arguments):
            self.failed[command] = status
        self.printed[command] = self.capsys.readouterr().out
        return self.printed[command]

    def serve(self, arguments):
        """Starts the site on `port`, where it stays until the next one starts or the test ends."""
        self.running.close()
        command = [sys.executable, "-m", "grader", *arguments, "--port", str(self.port)]
        process = self.running.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8"))
        self.running.callback(process.terminate)
        assert "Ctrl-C stops.\n" in process.stdout
