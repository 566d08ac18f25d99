"""`pytest --grade-bank DIR`. Every pytest run loads this file, so it imports nothing of the grader until asked."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--grade-bank",
        nargs="?",
        const="",
        metavar="DIR",
        help="also run `grade bank check DIR`, as a test for each assignment and each sample",
    )


@pytest.hookimpl(tryfirst=True)  # before -k and --deselect choose
def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    place = config.getoption("grade_bank")
    if place is not None:
        from grader.bank.pytest_items import collect

        items += collect(session, Path(place) if place else None)
