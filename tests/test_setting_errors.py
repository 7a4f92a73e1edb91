"""An invalid setting gets an error that names the file, the setting, the value and the fix."""

import json
from importlib.util import find_spec

import pytest
from courses import PLUG_IN
from nbgrader import converters, coursedir, plugins, preprocessors
from nbgrader.exchange import default as exchange
from traitlets.config.loader import Config, KVArgParseConfigLoader

from coursework.course.settings import cell_seconds, read_settings
from coursework.course.validation import NBGRADER_TRAITS, validate_config

INVALID_SETTINGS = [
    ("Execute.timeout", {"ps1": 10}),
    ("Execute.timeout", "10"),
    ("Execute.timeout", True),
    ("ExecutePreprocessor.timeout", [10]),
    ("Autograde.Execute.timeout", "long"),
    ("Execute.kernel_name", 3),
    ("Autograde.exclude_overwriting", ["helpers.py"]),
    ("Autograde.exclude_overwriting", {"ps1": "helpers.py"}),
    ("Autograde.create_student", "False"),
    ("IgnorePattern.pattern", "(unclosed"),
    ("IgnorePattern.pattern", ["Warning"]),
    ("CourseDirectory.root", 1),
    ("CourseDirectory.ignore", "*.csv"),
    ("CourseDirectory.student_id_exclude", ["ann"]),
    ("CourseDirectory.directory_structure", "{nbgrader_step}/{assignment_id}"),
    ("CourseDirectory.directory_structure", "{step}/{student_id}/{assignment_id}"),
    ("CourseDirectory.db_url", 5),
    ("CourseDirectory.db_url", "gradebook.db"),
    ("Exchange.timezone", "Mars/Olympus"),
    ("IncludeHeaderFooter.header", ["header.ipynb"]),
    ("ClearSolutions.begin_solution_delimeter", None),
    ("LateSubmissionPlugin.penalty_method", "half"),
    ("Coursework.memory_mb", "2GB"),
    ("Coursework.memory_mb", 2),
    ("Coursework.processes", True),
    ("Coursework.sandbox", "no"),
    ("Coursework.penalty_per_day", float("nan")),
    ("Coursework.grace_minutes", float("inf")),
    ("Coursework.timezone", "Mars/Olympus"),
    ("Coursework.due", {"ps1": 5}),
    ("Coursework.extensions", {"ps1": {1234: "2027-02-12 17:00"}}),
    ("Coursework.extensions", {"ann": "2027-02-12 17:00"}),
    ("Coursework.hand_out", {"ps1": "*.py"}),
]


@pytest.mark.parametrize(("name", "value"), INVALID_SETTINGS, ids=str)
def test_invalid_value_is_reported(course, name, value):
    course.configure("from math import inf, nan", f"c.{name} = {value!r}")
    process = course.run("grade", "ps1")
    assert process.returncode == 1
    assert f"nbgrader_config.py sets c.{name} to {value!r}: " in process.stderr
    assert "set it to " in process.stderr or "write it like" in process.stderr


@pytest.mark.parametrize(
    "command",
    [
        *("release", "audit", "grade", "mark", "report", "gradescope", "new"),
        *("export --out upload", "collect download.zip"),
    ],
)
def test_every_command_names_the_file_that_sets_the_value(course, command):
    course.configure("c.Execute.timeout = 10")
    (course.root / "nbgrader_config.json").write_text(json.dumps({"Execute": {"timeout": "20"}}))
    name, *options = command.split()
    expected = "nbgrader_config.json sets c.Execute.timeout to '20': set it to a number of seconds"
    assert expected in course.run(name, "ps1", *options).stderr


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("c.CourseDirectory.ignore.append(5)", "sets c.CourseDirectory.ignore to [5]"),
        ("c.Coursework.due.update({'ps1': 5})", "sets c.Coursework.due to {'ps1': 5}"),
        ("c.Coursework.memory = 512", "not a setting: did you mean memory_mb?"),
        ("c.update({'Execute': 5})", "sets c.Execute, which is a section"),
        ("c.Coursework.due = {'ps1': 'soon'}", "In c.Coursework.due of "),
    ],
)
def test_other_forms_of_assignment_are_reported(course, line, expected):
    course.configure(line)
    assert expected in course.run("grade", "ps1").stderr


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        pytest.param(
            "'mysql+pymysql://ann:SECRET@db.invalid/marks?password=SECRET'",
            "'mysql+pymysql://***@db.invalid/marks': its driver is missing, so install the "
            "module pymysql",
            marks=pytest.mark.skipif(bool(find_spec("pymysql")), reason="pymysql is installed"),
        ),
        ("'postgres://ann:SECRET@db.invalid/marks'", "no dialect 'postgres'"),
        ("'postgres://db.invalid/marks?password=a@SECRET'", "no dialect 'postgres'"),
        ("'postgresql://ann:a@SECRET@db.invalid/marks'", "malformed"),
        ("'postgresql://ann:SECRET/marks'", "malformed"),
        ("'ann:SECRET@db.invalid/marks'", "malformed"),
        ("'host=db.invalid password=a@SECRET'", "malformed"),
        ("'sqlite://ann:SECRET@gradebook.db'", "malformed"),
        ("['postgresql://ann:SECRET@db.invalid/marks']", "a value of type list"),
        ("'postgresql://ann:SECRET@db.invalid/marks", "SyntaxError"),
    ],
)
def test_invalid_db_url_is_reported_without_its_password(course, source, expected):
    course.configure(f"c.CourseDirectory.db_url = {source}")
    message = course.run("report", "ps1").stderr
    assert expected in message
    assert "SECRET" not in message


def test_command_line_value_is_parsed_and_string_is_a_list_of_one():
    config = KVArgParseConfigLoader(["--Execute.timeout=60"]).load_config()
    config.Coursework.readable = "data"
    validate_config(config)
    assert (cell_seconds(config), read_settings(config).readable) == (60, ["data"])


def test_nbgrader_export_reports_an_invalid_setting(course):
    course.run("release", "ps1")
    course.configure(PLUG_IN, "c.Execute.timeout = '60'")
    process = course.nbgrader("export", check=False)
    assert process.returncode == 1
    assert "nbgrader_config.py sets c.Execute.timeout to '60'" in process.stderr
    assert "Traceback" not in process.stderr


@pytest.mark.parametrize("section", NBGRADER_TRAITS)
def test_defaults_of_nbgrader_are_valid(section):
    modules = (converters, coursedir, exchange, plugins, preprocessors)
    configurable = next(getattr(module, section) for module in modules if hasattr(module, section))
    traits = configurable.class_traits(config=True)
    names = " ".join(NBGRADER_TRAITS[section]).split()
    assert set(names) <= traits.keys()
    validate_config(Config({section: {name: traits[name].default() for name in names}}))
