"""The authoring page's cells make an assignment that audits cleanly and grades as it says."""

import re

import pytest
from courses import ROOT, Course, code, scores

PAGE = "".join((ROOT / "docs" / name).read_text() for name in ("authoring.md", "checks.md"))
OTHER_STYLES = {
    "sample": """
        import random
        def sample(size, count):
            yield from random.sample(range(size), count)
    """,
    "monthly_means": """
        def monthly_means(days):
            months = sorted(set(days.month), reverse=True)
            rows = [(month, days.rain[days.month == month].mean()) for month in months]
            return pd.DataFrame(rows, columns=["month", "rain"])
    """,
    "plot_rain": """
        def plot_rain(days):
            plt.plot(days.month[::-1], days.rain[::-1], "o")
            plt.xlabel("When")
            plt.ylabel("How much")
            return plt.gca()
    """,
}
WRONG = {
    "half_mean_square": "def half_mean_square(values):\n    return sum(values**2) / len(values)",
    "monthly_means": """
        def monthly_means(days):
            table = days.groupby("month", as_index=False).mean()
            return table.set_axis(["rain", "month"], axis=1)
    """,
    "fit_trend": """
        def fit_trend(days):
            return LinearRegression(fit_intercept=False).fit(days[["month"]], days.rain)
    """,
    "plot_rain": "def plot_rain(days):\n    return days.plot.scatter('rain', 'month')",
}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("authoring"), list(map(code, blocks("python"))))
    (course.root / "answers/ps1").mkdir(parents=True)
    (course.root / "answers/ps1/half_mean_square.py").write_text(*blocks("py"))
    done = course.run("release", "ps1")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "6 of 6 tests are isolated" in done.stdout
    return course


def test_the_audit_is_clean(course):
    done = course.run("audit", "ps1")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "half_mean_square 1 of 1 2 of 2" in " ".join(done.stdout.split())


def test_other_styles_earn_their_marks_and_wrong_answers_read_as_shown(course):
    models = {
        name: text
        for text in blocks("python")
        if "BEGIN SOLUTION" in text
        for name in re.findall(r"^(?:def )?(\w+)(?:\(| =)", text, re.MULTILINE)
    }
    work = course.work({})
    ids = {cell.metadata.get("nbgrader", {}).get("grade_id") for cell in work.cells}
    right = {
        name: re.sub(r".*SOLUTION\n", "", text) for name, text in models.items() if name in ids
    }
    course.submit("styles", course.work(right | OTHER_STYLES))
    course.submit("wrong", course.work(right | WRONG))
    records = course.grade()
    assert sum(scores(records["styles"]).values()) == 17
    assert sum(scores(records["wrong"]).values()) == 5
    assert all(m["isolated"] for each in records.values() for m in each["marks"] if m["points"])
    marks = {mark["cell"]: mark for mark in records["wrong"]["marks"]}
    mark = marks["test_half_mean_square"]
    assert blocks("text") == [
        f"{mark['reason']}\nLikely mistake ({mark['mistake']}): {mark['hint']}\n"
    ]
    assert "Got: the columns ['rain', 'month']" in marks["test_monthly_means"]["reason"]
