"""Scratch folders, each with the Landlock rules that go with it."""

import os
from contextlib import suppress

from grader.sandbox.jail import landlock


class Scratch:
    def __init__(self, path: str, rules: landlock.Rules, folders: bool) -> None:
        os.mkdir(path, 0o700)
        self.path, self.rules, self.folders = path, rules, folders
        rights = landlock.SCRATCH | (landlock.FOLDERS if folders else 0)
        self.ruleset = landlock.ruleset((*rules, (path, rights))) if landlock.version() else None

    def is_empty(self) -> bool:
        try:
            return not os.listdir(self.path)
        except OSError:
            return False

    def empty(self) -> bool:
        """Removes its files. False if it holds a folder too, or cannot be emptied."""
        try:
            for name in os.listdir(self.path):
                os.unlink(os.path.join(self.path, name))
        except OSError:
            return False
        return True

    def remove(self) -> None:
        if self.ruleset is not None:
            os.close(self.ruleset)
        try:
            os.rmdir(self.path)
        except OSError:
            import shutil  # rarely needed, and every import makes each fork slower

            _flatten(self.path)
            shutil.rmtree(self.path, ignore_errors=True)


def _flatten(top: str) -> None:
    """Moves every folder to the top, because rmtree fails on a long chain of them."""
    pending = [top]
    for folder in pending:
        with suppress(OSError):
            for entry in list(os.scandir(folder)):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(os.path.join(top, os.urandom(8).hex()))
                    os.rename(entry.path, pending[-1])


class Scratches:
    """Making the rules takes longer than a fork. They follow a folder, so the last one is emptied and used again."""

    def __init__(self) -> None:
        self._spare: Scratch | None = None

    def take(self, path: str, rules: landlock.Rules, folders: bool) -> Scratch:
        spare = self._spare
        with suppress(OSError):
            if spare and spare.rules is rules and spare.folders == folders and spare.is_empty():
                os.rename(spare.path, path)
                spare.path, self._spare = path, None
                return spare
        return Scratch(path, rules, folders)

    def give_back(self, scratch: Scratch | None) -> None:
        if self._spare:
            self._spare.remove()
        self._spare = scratch
        if scratch and not scratch.empty():  # its files would take the next run's room on a small disk
            self.give_back(None)
