"""What stands for a sandbox's objects outside it. None holds any code. Shared with the child: standard library only."""

from typing import Any

ITEMS = 10_000
"""How far a generator is read."""


class Opaque:
    """Something that cannot travel as data, such as a function. It equals nothing."""

    def __init__(self, description: str) -> None:
        self.description = description

    def __repr__(self) -> str:
        return f"<{self.description}>"


class Record:
    """An object as its class name and attributes. `record.label` is short for `record.attributes["label"]`."""

    __slots__ = ("attributes", "class_name", "constructor")

    def __init__(self, class_name: str, attributes: dict[str, Any]) -> None:
        self.class_name, self.attributes = class_name, attributes
        self.constructor: tuple[list[str], int] | None = None
        """The names of its parameters, and how many of them have no default. It serves only to show the object."""

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__ or name not in self.attributes:
            raise AttributeError(f"the object has no attribute {name!r}")
        return self.attributes[name]

    def __repr__(self) -> str:
        return f"<{self.class_name}>"


class Items(list[Any]):
    """What a generator or other iterator gave."""

    cut = False
    """It had more than ITEMS."""


def kind_of(value: Any) -> str:
    """The name of its type, as the student knows it."""
    if isinstance(value, Record):
        return value.class_name
    return "generator" if isinstance(value, Items) else type(value).__name__
