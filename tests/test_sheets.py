"""Sheets read the same however they were saved, and filling one changes nothing else."""

import csv
import io

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from coursework.errors import CourseworkError
from coursework.sheets import MAX_BYTES, read_sheet, write_sheet

CLEAN = "name,mark\nZoë,12.5\nBo,-3\n"


def sheet_of(folder, content):
    path = folder / "marks.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_sheet(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace("ë", "e\N{COMBINING DIAERESIS}").replace("-", "\N{MINUS SIGN}"),
        "NAME ; Mark\nZoë;12,5\nBo;-3,0\n",
        'name, mark\n"Zoë", "12,5"\nBo, -3\n',
        "sep=|\nname|mark\nZoë|1.25E+1\nBo|-3\n",
        "Marks, term 1;\n;\nname;mark\nZoë;12,5\n\n   \nBo;-3\n;\n",
        "# Exported today\n# By hand\n# Unchecked\n# Draft\n" + CLEAN,
        "mark,name,\n12.5,Zoë,\n-3,Bo,see me\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(tmp_path, content):
    sheet = sheet_of(tmp_path, content)
    name, mark = sheet.column("Name"), sheet.column("score", "mark")
    assert [(row[name], sheet.number(row[mark])) for row in sheet.rows] == [
        ("Zoë", 12.5),
        ("Bo", -3),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04\x14", "is a workbook"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        ("\n,,\n", "is empty"),
        ('name,mark\nZoë,1\n"Bo,2\n', "quotation mark or character below line 2"),
        (b"a" * (MAX_BYTES + 1), "limit of 20 MB"),
    ],
    ids=["workbook", "code page", "empty", "open quote", "huge"],
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(CourseworkError, match=rf"marks\.csv .*{cause}"):
        sheet_of(tmp_path, content)


@pytest.mark.parametrize("text", ["1,234", "nan", "inf", "1e999", "", "about 3", "1_0"])
def test_doubtful_numbers_are_refused(tmp_path, text):
    with pytest.raises(ValueError, match=r"thousands|not a number"):
        sheet_of(tmp_path, CLEAN).number(text)


def test_other_cells_settle_what_a_comma_means(tmp_path):
    assert sheet_of(tmp_path, 'name,mark\nBo,"2,5"\n').number("1,234") == 1.234


def test_filling_keeps_every_other_byte(tmp_path):
    before = '\ufeffTitle\r\n"a";b;c\r\n"x;\n""y""";"";  z\r\n\r\nshort\n1;2;3'
    sheet = sheet_of(tmp_path, before)
    assert [row.line for row in sheet.rows] == [3, 6, 7]
    after = sheet.filled(1, {sheet.rows[1]: "8", sheet.rows[0]: "7,5"})
    assert after.decode() == before.replace(';"";', ';"7,5";').replace("short", "short;8")


CELLS = st.text(' ,;\t"\r\naé1', max_size=5)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"), CELLS)
@example(cells=[(";\r1", ";")], separator=",", value="")
def test_a_filled_sheet_differs_in_one_cell(tmp_path_factory, cells, separator, value):
    table = [["id", "left", "right"], *([f"s{n}", *pair] for n, pair in enumerate(cells))]
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(table)
    sheet = sheet_of(tmp_path_factory.getbasetemp(), out.getvalue())
    assert [row.cells for row in sheet.rows] == [tuple(map(str.strip, row)) for row in table[1:]]

    filled = sheet.filled(1, {sheet.rows[-1]: value}).decode()
    table[-1][1] = value
    assert list(csv.reader(io.StringIO(filled, newline=""), delimiter=separator)) == table


def test_written_text_is_never_a_formula():
    written = write_sheet([["=1+1", " @SUM(A1)", "a;=2", "Anne-Marie", -1.5, None]])
    assert written.decode("utf-8-sig") == "'=1+1,' @SUM(A1),a;'=2,Anne-Marie,-1.5,\r\n"
    assert write_sheet([["\uff1d1+1"]]).decode("utf-8-sig") == "'\uff1d1+1\r\n"
