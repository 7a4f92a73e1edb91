"""Late penalties follow the total, and times mean what they say."""

import csv
import json
import shutil
from contextlib import suppress
from datetime import datetime, timedelta, timezone

import pytest
from courses import RIGHT, Course
from dateutil import tz
from hypothesis import given
from hypothesis import strategies as st

from coursework.course.folder import Course as CourseFolder
from coursework.course.times import read_time

# The deadline is 16:00 UTC. Each student has 8 marks before any penalty.
HANDED_IN = {
    "early": ("2027-06-01 16:59:00 +0100", 0),
    "in_grace": ("2027-06-01 16:15:00 UTC", 0),
    "just_late": ("2027-06-01T16:15:01Z", 0.8),
    "western": ("2027-06-01 12:00:00 -0500", 0.8),
    "no_zone": ("2027-06-01 16:30:00.123456", 0.8),
    "second_day": ("2027-06-02 19:00:00 Europe/Vienna", 1.6),
    "capped": ("2027-07-01 12:00:00 UTC", 2),
    "extended": ("2027-06-08 15:00:00 UTC", 0),
    "past_extension": ("2027-06-08 18:00:00 UTC", 0.8),
}


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("late"))
    course.configure(
        "c.Coursework.due = {'ps1': '2027-06-01 17:00 Europe/London'}",
        "later = dict.fromkeys(['extended', 'past_extension'], '2027-06-08 17:00')",
        "c.Coursework.extensions = {'ps1': later}",
        "c.Coursework.grace_minutes = 15",
        "c.Coursework.penalty_per_day = 10",
        "c.Coursework.penalty_cap = 25",
    )
    for student, (moment, _) in HANDED_IN.items():
        course.submit(student, course.work(RIGHT | {"why": "Because."}))
        course.submit(student, moment, "timestamp.txt")
    course.grade()
    return course


@pytest.fixture
def late(graded_once, course):
    shutil.copytree(graded_once.root, course.root, dirs_exist_ok=True)
    return course


def test_penalties(late):
    penalties = {student: record["penalty"] for student, record in late.grade().items()}
    assert penalties == {student: penalty for student, (_, penalty) in HANDED_IN.items()}
    assert "1 day 1 hour after the deadline" in late.page("second_day")
    assert "2 days cost 1.6 of 8 marks" in late.page("second_day")
    with late.gradebook() as gradebook:
        assert gradebook.find_assignment("ps1").duedate == datetime(2027, 6, 1, 16)
        assert gradebook.find_submission("ps1", "early").timestamp == datetime(2027, 6, 1, 15, 59)


def test_the_penalty_follows_manual_marks_and_extensions_without_a_run(late):
    late.mark("second_day", "why", 2)
    with late.gradebook() as gradebook:
        gradebook.find_submission("ps1", "capped").extension = timedelta(days=60)
        gradebook.db.commit()
    records = late.grade()
    assert not any(record["ran"] for record in records.values())
    assert (records["second_day"]["total"], records["capped"]["total"]) == (8, 8)
    assert late.grade("--force", "--student", "capped")["capped"]["total"] == 8
    with late.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "second_day").late_submission_penalty == 2


def test_taking_the_due_date_away_takes_the_penalties_away(late):
    late.configure("c.Coursework.due = {}", "c.Coursework.extensions = {}")
    assert {record["total"] for record in late.grade().values()} == {8}


def test_nbgraders_own_due_date_and_rule_are_followed(late):
    late.configure("c.Coursework.due = {}", "c.Coursework.extensions = {}")
    late.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with late.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2027, 6, 20))
    assert [s for s, record in late.grade().items() if record["total"] == 0] == ["capped"]


def set_penalty(course, student, penalty):
    with course.gradebook() as gradebook:
        gradebook.find_submission_notebook("ps1", "ps1", student).late_submission_penalty = penalty
        gradebook.db.commit()


def test_a_penalty_set_by_hand_replaces_the_rules_until_it_is_cleared(late):
    by_hand = {"early": 1, "second_day": 0, "capped": 0.5}
    for student, penalty in by_hand.items():
        set_penalty(late, student, penalty)
    late.mark("capped", "why", 2)
    before = (late.root / "gradebook.db").read_bytes()
    assert late.run("report", "ps1").returncode == 0
    late.run("export", "ps1", "--out", "upload")
    assert (late.root / "gradebook.db").read_bytes() == before
    assert "set by hand takes off 0.5 of 10 marks" in late.page("capped")

    late.grade("--force", "--student", "capped")
    records = late.grade()
    assert {student: records[student]["penalty"] for student in by_hand} == by_hand
    set_penalty(late, "second_day", None)
    assert late.grade()["second_day"]["penalty"] == 1.6


def tell_as_the_lms(course, student, **identity):
    course.submit(student, json.dumps(identity), ".lms.json")


def test_an_extension_for_an_unknown_id_holds_the_penalty_of_whom_it_may_mean(late):
    tell_as_the_lms(late, "western", email="w@example.org")
    ids = ["Secondday", "w@example.org", "zz_top"]
    late.configure(f"later.update(dict.fromkeys({ids}, '2027-06-08 17:00'))")
    done = late.run("grade", "ps1")
    assert all(repr(each) in done.stderr for each in ids)
    assert "did you mean second_day?" in done.stderr
    records = late.grade()
    assert [s for s, record in records.items() if record["penalty_held"]] == [
        "second_day",
        "western",
    ]
    assert "Secondday" not in late.page("second_day")

    with late.gradebook() as gradebook:
        gradebook.add_student("Secondday")
    assert late.grade()["second_day"]["penalty"] == 1.6


def test_the_lms_may_extend_a_deadline_or_leave_it_in_doubt(late):
    tell_as_the_lms(late, "capped", extension="2027-06-30T13:00:00+00:00")
    for student in ("early", "western", "past_extension"):
        tell_as_the_lms(late, student, lateness_doubt="its extension 'soon' is not a time")
    tell_as_the_lms(late, "no_zone", late=True)
    (late.root / "submitted/no_zone/ps1/timestamp.txt").unlink()
    late.mark("western", "why", 2)
    late.mark("capped", "why", 0)
    records = late.grade()
    assert records["capped"]["late"].startswith("Handed in 23 hours after the extended deadline.")
    assert [s for s, record in records.items() if record["penalty_held"]] == ["no_zone", "western"]
    assert (records["western"]["waiting"], records["western"]["penalty"]) == (True, 0)

    late.configure("import coursework; coursework.plug_in(c)")
    late.nbgrader("export")
    with (late.root / "grades.csv").open(newline="") as file:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    assert (scores["western"], scores["capped"]) == ("", "7.2")

    set_penalty(late, "western", 3)
    record = late.grade()["western"]
    assert (record["waiting"], record["total"]) == (False, 7)


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        ("timezone = 'Europe/London'", "2027-06-01 10:00:00.000000 BST"),
        ("timezone = 'Asia/Shanghai'", "2027-06-01 17:00:00.000000 CST"),
        ("timezone = 'Asia/Manila'", "2027-06-01 17:00:00.000000 PST"),
        ("timezone = 'UTC'", "2027-06-01 18:00:00.000000 JST"),
        ("timezone = 'Asia/Tokyo'", "2027-06-01 09:00:00"),
        ("update(timezone='Asia/Tokyo', timestamp_format='%d %b %Y %H:%M')", "01 Jun 2027 18:00"),
    ],
)
def test_the_exchanges_timestamps_are_read(course, setting, text):
    course.configure(f"c.Exchange.{setting}")
    path = course.submit("ann", text, "timestamp.txt")
    moment = CourseFolder.open(course.root).timestamp("ps1", path)
    assert moment == datetime(2027, 6, 1, 9, tzinfo=timezone.utc)


@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2036, 1, 1))
    | st.sampled_from([datetime(2027, 10, 31, 0, 30), datetime(2027, 10, 31, 1, 30)]),
    st.sampled_from(
        ["Europe/London", "Europe/Dublin", "Asia/Kolkata", "Asia/Kathmandu", "America/Sao_Paulo"]
    ),
)
def test_any_time_that_the_exchange_writes_is_read_back(clock, name):
    moment, zone = clock.replace(tzinfo=timezone.utc), tz.gettz(name)
    text = moment.astimezone(zone).strftime("%Y-%m-%d %H:%M:%S.%f %Z")
    assert read_time(text, None, [zone]).astimezone(timezone.utc) == moment


@given(st.text("0123456789:-+./ TZpmMay\N{ARABIC-INDIC DIGIT THREE}\n", max_size=30))
def test_any_text_is_a_time_or_a_value_error(text):
    with suppress(ValueError):
        assert read_time(f"2027-{text}", timezone.utc).utcoffset() is not None


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("due = {'ps1': '2027-06-01 17:00'}", "has no time zone"),
        ("due = {'ps1': '2027-06-01 17:00 BST'}", "'BST' is unknown"),
        ("due = {'ps_1': '2027-06-01 17:00 UTC'}", "not an assignment"),
        ("penalty_a_day = 5", "did you mean penalty_per_day?"),
        ("penalty_cap = 140", "penalty_cap"),
    ],
)
def test_a_doubtful_setting_is_refused(late, setting, cause):
    late.configure(f"c.Coursework.{setting}")
    done = late.run("grade", "ps1")
    assert done.returncode == 1
    assert cause in done.stderr


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)),
    st.integers(-12 * 60, 14 * 60),
    st.sampled_from(
        ["%Y-%m-%d %H:%M:%S.%f %z", "%Y-%m-%dT%H:%M:%S.%f%z", "%Y-%m-%d %H:%M:%S.%f %Z"]
    ),
)
def test_any_offset_is_read_as_written(clock, minutes, spelling):
    moment = clock.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    assert read_time(moment.strftime(spelling), None) == moment
