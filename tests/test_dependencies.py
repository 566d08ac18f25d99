"""What we rely on in libraries beyond their documented interface, and the bounds that keep it so."""

import inspect
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

import pylti1p3
import pytest
from helpers import ROOT
from msgspec import Meta, Struct
from packaging.requirements import Requirement
from pylti1p3.registration import Registration

from grader.assignment.validation import validate
from grader.errors import AssignmentError
from grader.server.lti import client, protocol

tomllib = import_module("tomllib" if sys.version_info >= (3, 11) else "tomli")  # pytest brings tomli


def requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = sum(project["optional-dependencies"].values(), project["dependencies"])
    found = {}
    for need in map(Requirement, lines):
        found.setdefault(need.name, need).specifier &= need.specifier
    return {name: need for name, need in found.items() if name != project["name"]}


def test_every_dependency_has_a_lower_bound():
    assert [name for name, need in requirements().items() if ">=" not in str(need.specifier)] == []


@pytest.mark.parametrize("name", ["msgspec", "pylti1p3next"])
def test_a_library_whose_insides_we_use_has_an_upper_bound(name):
    allowed = requirements()[name].specifier
    assert "<" in str(allowed) and version(name) in allowed


class Part(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=2, max_length=3, pattern="^[a-z]+$")]
    count: Annotated[int, Meta(ge=1, le=9)] = 1
    share: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    keep: Literal["last", "best"] = "last"
    prices: dict[Annotated[str, Meta(pattern="^[a-z]+$")], int] = {}


@pytest.mark.parametrize(
    ("change", "key", "message"),
    [
        ({"name": None}, (), "The key `name` is missing. Add it."),
        ({"cuont": 1}, ("cuont",), "Unknown key `cuont`. Did you mean `count`?"),
        ({"name": 5}, ("name",), "`name` must be text, not a whole number. If it is meant as text"),
        ({"name": "a"}, ("name",), "`name` is too short: its least length is 2."),
        ({"name": "abcd"}, ("name",), "`name` is too long: its greatest length is 3."),
        ({"name": "AB"}, ("name",), "`AB` is not written as `name` needs it."),
        ({"count": 0}, ("count",), "`count` must be at least 1."),
        ({"count": 10}, ("count",), "`count` must be at most 9."),
        ({"share": 0}, ("share",), "`share` must be more than 0."),
        ({"share": 1}, ("share",), "`share` must be less than 1."),
        ({"keep": "first"}, ("keep",), "`keep` must be best or last"),
        ({"prices": {"a": []}}, ("prices",), "`prices` must be a whole number, not a list."),
        ({"prices": {"A": 1}}, ("prices",), "`A` is not written as `prices` needs it."),
    ],
)
def test_each_complaint_of_msgspec_is_recognised(change, key, message):
    part = {name: value for name, value in ({"name": "ab"} | change).items() if value is not None}
    with pytest.raises(AssignmentError) as raised:
        validate([{"name": "ab"}, part], list[Part], "parts")
    assert message in str(raised.value) and raised.value.key == ("parts", 1, *key)


@pytest.mark.parametrize(
    "ours", [client.Connector, protocol._Message, protocol._Logins], ids=lambda kind: kind.__name__
)
def test_the_lti_library_still_calls_each_method_that_we_override(ours):
    """Otherwise a check of ours, such as that of a nonce, would be skipped in silence."""
    files = Path(inspect.getfile(pylti1p3)).parent.rglob("*.py")
    source = "".join(file.read_text("utf-8") for file in files)
    methods = [name for name, value in vars(ours).items() if inspect.isfunction(value)]
    assert methods and all(hasattr(ours.__base__, name) and f".{name}(" in source for name in methods)


def test_the_lti_library_still_has_the_private_members_that_we_read():
    connector = client.Connector(registration := Registration(), None)
    assert connector._registration is registration and hasattr(connector.access_tokens, "pop")
    assert callable(protocol._Message._get_id_token) and callable(protocol._Message._get_jwt_body)
