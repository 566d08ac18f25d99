import sys
import time

from grader import progress


def test_a_long_wait_counts_its_seconds_in_a_terminal_and_wipes_them(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress.waiting("Quick"):
        pass
    monkeypatch.setattr(progress, "TICK_SECONDS", 0.01)
    shown, give_up = "", time.monotonic() + 30
    with progress.waiting("Slow"):
        while "Slow... 1 s" not in shown and time.monotonic() < give_up:
            time.sleep(0.01)
            shown += capsys.readouterr().err
    assert shown.startswith("\rSlow... 1 s")
    assert capsys.readouterr().err.endswith(" \r")


def test_a_pipe_gets_no_count(monkeypatch, capsys):
    monkeypatch.setattr(progress, "TICK_SECONDS", 0)
    with progress.waiting("Slow"):
        time.sleep(0.05)
    assert capsys.readouterr().err == ""
