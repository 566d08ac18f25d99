"""Doing better never lowers a total, and the clocks never cost a day."""

import itertools
import random
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from grader.course.assessment import StudentRules
from grader.course.course import CourseAssignment
from grader.course.lateness import days_late
from grader.course.schema import AssignmentEntry, Late, Settings
from grader.course.standing import standing
from grader.course.teams import Team
from grader.course.totals import parts_of, total_of
from grader.model.results import Verdict
from grader.records.facts import MarkScheme, StoredAttempt

NEW_YORK = ZoneInfo("America/New_York")
START = datetime(2027, 11, 5, tzinfo=timezone.utc)
"""The clocks go back two days later."""


def at(hours):
    return START + timedelta(hours=hours)


def made_up_term(dice):
    """Returns assignments with one student's attempts, as pairs of hours and score."""
    return [
        {
            "entry": AssignmentEntry(
                assignment="lab", due="", keep="best", weight=dice.choice([0, 0.1, 1, 1, 2, 8]), never_drop=dice.random() < 0.2
            ),
            "late": Late(percent_per_day=dice.choice([0, 10, 40]), days=dice.choice([0, 2, None])),
            "due": dice.randint(0, 200),
            "attempts": [(dice.randint(0, 200), dice.choice([0, 50, 100, dice.randint(0, 100)])) for _ in range(dice.randint(0, 3))],
        }
        for _ in range(dice.randint(1, 6))
    ]  # fmt: skip


def standings_in(term):
    found = {}
    for number, lab in enumerate(term):
        rules = StudentRules(
            homework=CourseAssignment("lab", Path(), at(lab["due"]), lab["late"], lab["entry"]),
            mark_scheme=MarkScheme("lab", 100),
            zone=NEW_YORK,
            due=at(lab["due"]),
            excused=False,
            team=Team("", ("ana",)),
            grace_left=0,
            hidden_shown=True,
            public_only=False,
        )
        attempts = [
            StoredAttempt(id=id_, student="ana", assignment="lab", time=at(hours), verdict=Verdict(score, 100, ()))
            for id_, (hours, score) in enumerate(lab["attempts"])
        ]
        found[f"lab{number}"] = standing(rules, attempts, [], at(201))
    return found


def term_total(standings, drop):
    settings = Settings(format=1, title="", timezone="", roster="", assignments=(), drop_lowest=drop)
    (part,) = parts_of(standings, {}, settings)
    return part.dropped, total_of([part])


def higher_score(lab, dice):
    return lab | {
        "attempts": [(hours, dice.choice([score, dice.randint(score, 100)])) for hours, score in lab["attempts"]]
    }


def earlier_hand_in(lab, dice):
    return lab | {"attempts": [(hours - dice.randint(0, 60), score) for hours, score in lab["attempts"]]}


def extension(lab, dice):
    return lab | {"due": lab["due"] + dice.randint(1, 100)}


@pytest.mark.parametrize("improve", [higher_score, earlier_hand_in, extension])
def test_doing_better_never_lowers_a_total(improve):
    dice, raised = random.Random(1), 0
    for _ in range(1000):
        term, drop = made_up_term(dice), dice.randint(0, 3)
        better = [improve(term[0], dice), *term[1:]]
        before, after = (term_total(standings_in(labs), drop)[1] or 0 for labs in (term, better))
        assert after >= before, (term, better, drop)
        raised += after > before
    assert raised > 50


def test_no_other_choice_of_drops_leaves_a_higher_total():
    dice = random.Random(2)
    for _ in range(1000):
        standings, drop = standings_in(made_up_term(dice)), dice.randint(0, 3)
        entries = {id_: one.rules.homework.entry for id_, one in standings.items()}
        weights = {id_: Fraction(entry.weight) for id_, entry in entries.items() if entry.weight}
        totals = {
            frozenset(dropped): sum(Fraction(standings[id_].score) * weights[id_] for id_ in kept) / sum(map(weights.get, kept))
            for count in range(drop + 1)
            for dropped in itertools.combinations([id_ for id_ in weights if not entries[id_].never_drop], count)
            if (kept := weights.keys() - dropped)
        }  # fmt: skip
        dropped, total = term_total(standings, drop)
        if totals:
            assert total == pytest.approx(max(totals.values()), abs=0.00501)
            assert totals[frozenset(dropped)] == pytest.approx(max(totals.values()))
        else:
            assert total is None


@pytest.mark.parametrize(
    ("zone", "due", "handed_in", "days"),
    [
        ("America/New_York", "2027-11-06 20:00-04:00", "2027-11-07 20:00-05:00", 1),
        ("America/New_York", "2027-11-06 20:00-04:00", "2027-11-07 20:01-05:00", 2),
        ("America/New_York", "2027-11-04 20:00-04:00", "2027-11-09 19:30-05:00", 5),
        ("America/New_York", "2027-11-06 01:30-04:00", "2027-11-07 01:45-04:00", 1),
        ("America/New_York", "2027-11-06 01:30-04:00", "2027-11-07 01:31-05:00", 2),
        ("America/New_York", "2027-11-07 01:30-04:00", "2027-11-07 01:15-05:00", 1),
        ("America/New_York", "2027-03-13 20:00-05:00", "2027-03-14 21:00-04:00", 1),
        ("America/New_York", "2027-03-13 20:00-05:00", "2027-03-14 21:01-04:00", 2),
        ("Australia/Lord_Howe", "2027-04-03 20:00+11:00", "2027-04-04 20:00+10:30", 1),
    ],
)
def test_a_change_of_the_clocks_never_costs_a_day(zone, due, handed_in, days):
    assert days_late(datetime.fromisoformat(handed_in), datetime.fromisoformat(due), ZoneInfo(zone)) == days
