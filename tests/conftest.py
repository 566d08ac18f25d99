import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

collect_ignore = [] if sys.platform == "win32" else ["test_windows.py"]
BROWSERS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
FIREFOX = {
    "channel": "moz-firefox",  # an ordinary Firefox, not Playwright's own build
    # As in Playwright's Chromium: there is a mouse, and Back loads the page again.
    "firefox_user_prefs": {"ui.primaryPointerCapabilities": 6, "browser.sessionhistory.max_total_viewers": 0},
}


def pytest_itemcollected(item):
    if "browser" in getattr(item, "fixturenames", ()):
        item.add_marker("browser")


# The search for a fix takes far longer than grading. A test that needs it asks for `search_for_fixes`.
os.environ["GRADE_NO_SEARCH"] = "1"
# Some machines set this, and each of the hundreds of commands that the tests start would then compile the package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def plain_surroundings(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGUAGE", "en")
    for name in ("GRADE_BANK", "GRADE_DEBUG", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def search_for_fixes(monkeypatch):
    """Turns the search on, and lets a fault in it show."""
    monkeypatch.delenv("GRADE_NO_SEARCH")
    monkeypatch.setenv("GRADE_DEBUG", "1")


@pytest.fixture
def open_folder():
    """Unlike tmp_path, one that another user can work in."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


@pytest.fixture(scope="session")
def browser():
    from helpers import need
    from playwright.sync_api import sync_playwright

    name = os.environ.get("TEST_BROWSER", "chromium")
    path = next(filter(None, map(shutil.which, BROWSERS[name])), None)
    need(path, f"{name} is not on PATH")
    with sync_playwright() as playwright:
        yield getattr(playwright, name).launch(executable_path=path, **(FIREFOX if name == "firefox" else {}))


@pytest.fixture
def page(browser):
    """A browser tab. The test fails if a script throws or the page asks for anything but a local file."""
    tab = browser.new_page()
    problems = []
    tab.on("pageerror", lambda error: problems.append(str(error)))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
    yield tab
    tab.close()
    assert problems == []


@pytest.fixture(scope="session")
def postgresql():
    from courses import throwaway_postgresql

    with throwaway_postgresql() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """For a course file's `database`: nothing, and then the URL of an empty PostgreSQL database."""
    from courses import new_database

    return new_database(request.getfixturevalue("postgresql")) if request.param == "postgresql" else ""
