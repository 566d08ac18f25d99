import gc
import os
import re
import shutil
import signal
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
# Chromium draws its address bar's menus as web pages. That takes longer for each window than most tests do.
UNUSED_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"


def pytest_itemcollected(item):
    if "browser" in getattr(item, "fixturenames", ()):
        item.add_marker("browser")


def pytest_collection_finish():
    """Spares the garbage collector the modules and tests, which stay to the end."""
    gc.freeze()
    gc.set_threshold(20_000)


# The search for a fix takes far longer than grading. A test that needs it asks for `search_for_fixes`.
os.environ["GRADE_NO_SEARCH"] = "1"
# Some machines set this, and each of the hundreds of commands that the tests start would then compile the package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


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
def workers_in_threads(monkeypatch):
    """For tests of what goes into and comes out of a pool. The sandbox is real, but no interpreter has to start."""
    from classes import WorkerInThisProcess

    from grader.sandbox.forkserver import server

    if sys.platform == "linux":
        server()  # a pool's thread would tie it to one core
    monkeypatch.setattr("grader.records.workers.local.Processes", WorkerInThisProcess)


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
        options = FIREFOX if name == "firefox" else {"args": [features_to_disable(playwright.chromium, path)]}
        yield getattr(playwright, name).launch(executable_path=path, **options)


def features_to_disable(chromium, path):
    """Only the last such flag counts, so ours has to repeat Playwright's."""
    with chromium.launch(executable_path=path) as plain:
        command = plain.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    return re.findall(r"--disable-features=[\w,]+", command)[-1] + "," + UNUSED_FEATURES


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
def wheels(tmp_path_factory, worker_id):
    from wheels import Wheels

    own = tmp_path_factory.getbasetemp()
    return Wheels(own if worker_id == "master" else own.parent)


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
