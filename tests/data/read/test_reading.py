import bz2
import datetime
import gzip
import io
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest

from ntk_game.data import limits
from ntk_game.data.read.cells import TEXT
from ntk_game.data.read.contents import Reading
from ntk_game.data.read.reading import read_table, table_from_frame
from ntk_game.errors import InputError
from tests.data.tables import people, workbook

CLEAN = people().astype(dict.fromkeys(["town", "sex", "hired"], TEXT))
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CSV.splitlines()
ROWS = [list(CLEAN.columns), *CLEAN.to_numpy().tolist()]


def lines(*parts):
    return "\n".join(parts) + "\n"


def saved(frame=CLEAN, **options):
    return frame.to_csv(**{"index": False} | options)


def with_income(style, **options):
    return saved(CLEAN.assign(income=CLEAN["income"].map(style)), **options)


def zipped(method=zipfile.ZIP_DEFLATED, **files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def numpy_file(save):
    save(file := io.BytesIO(), np.ones((9, 3)))
    return file.getvalue()


def read(content, **settings):
    content = content.encode() if isinstance(content, str) else content
    return read_table(content, "file", Reading(**settings))


GERMAN = str.maketrans(",.", ".,")
SAME = {
    "plain": CSV,
    "semicolons": saved(sep=";"),
    "tabs": saved(sep="\t"),
    "bars": saved(sep="|"),
    "aligned with spaces": CLEAN.to_string(index=False, float_format="{:.2f}".format),
    "decimal commas": saved(sep=";", decimal=","),
    "quoted decimal commas": saved(decimal=","),
    "thousands commas": with_income("{:,.2f}".format),
    "thousands points": with_income(lambda x: f"{x:,.2f}".translate(GERMAN), sep=";"),
    "thousands spaces": with_income(
        lambda x: f"{x:,.2f}".replace(",", "\u202f").replace(".", ","), sep=";"
    ),
    "currency": with_income("${:,.2f}".format),
    "exponents": with_income("{:.8E}".format),
    "whole numbers with a point": saved(CLEAN.astype({"age": float})),
    "full-width digits": CSV.replace("3", "３"),
    "all quoted": saved(quoting=1),
    "spaces around cells": CSV.replace(",", " , "),
    "space before quotes": saved(quoting=1).replace('","', '", "'),
    "windows line ends": CSV.replace("\n", "\r\n"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "no last line end": CSV.strip(),
    "blank lines": lines("", HEADER, *LINES[:5], "", "   ", *LINES[5:], "", ""),
    "separator ends each line": CSV.replace("\n", ",\n"),
    "separator ends data lines": lines(HEADER, *(f"{line}," for line in LINES)),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": saved(sep="\t").encode("utf-16"),
    "decomposed accents": unicodedata.normalize("NFD", CSV),
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped(table=CSV),
    "zip with bzip2": zipped(zipfile.ZIP_BZIP2, table=CSV),
    "parquet of differences": CLEAN.to_parquet(
        use_dictionary=False, column_encoding={"town": "DELTA_BYTE_ARRAY"}
    ),
    "parquet": CLEAN.to_parquet(),
    "parquet with categories": CLEAN.astype({"town": "category"}).to_parquet(),
    "workbook": workbook(a=ROWS),
    "workbook, numbers as text": workbook(a=[list(map(str, row)) for row in ROWS]),
    "workbook, moved down and right": workbook(a=[[], *([None, *row] for row in ROWS)]),
}
SAME_WITH_NOTE = {
    "windows-1252": (CSV.encode("cp1252"), "cp1252"),
    "utf-16 without a mark": (CSV.encode("utf-16-le"), "utf_16"),
    "title": (lines("Hiring, 2024", "", CSV), "Hiring, 2024"),
    "padded title": (lines("Hiring,,,,", ",,,,", CSV), "above the column names"),
    "export details": (lines("Made by,HR", "Rows,60", "", CSV), "2 rows above"),
    "separator line": (lines("sep=;", saved(sep=";")), "above the column names"),
    "two-row header": (lines("Who,,What,,", CSV), "above the column names"),
    "filled two-row header": (lines("Who,Who,What,What,What", CSV), "above the column names"),
    "units": (lines(HEADER, ",years,EUR,,", *LINES), "units"),
    "totals": (lines(HEADER, *LINES, "Total,2600,1800000,,"), "totals"),
    "joined files": (lines(HEADER, *LINES[:9], HEADER, *LINES[9:]), "repeating"),
    "empty rows": (lines(HEADER, *LINES[:9], ",,,,", *LINES[9:], ",,,,"), "2 empty rows"),
    "unnamed index": (saved(index=True), "unnamed first column"),
    "index saved twice": (saved(index=True, index_label="Unnamed: 0"), "unnamed first column"),
    "row names from R": (saved(index=True, index_label=False), "unnamed first column"),
    "letter case": (CSV.replace(",yes", ",YES", 2).replace(",no", ", No", 1), "“YES”"),
    "closing full stop": (CSV.replace(",yes", ",yes.", 2), "“yes.”"),
    "workbook with a title": (workbook(a=[["Hiring"], [], *ROWS]), "“Hiring”"),
    "workbook with totals": (workbook(a=[*ROWS, [], ["Total", 2600]]), "totals"),
    "parquet with lists": (CLEAN.assign(tags=[["a"]] * len(CLEAN)).to_parquet(), "“tags”"),
    "later sheet": (workbook(notes=[["Read me"]], data=ROWS), "sheet, “data”"),
}


@pytest.mark.parametrize("form", SAME)
def test_saved_form_gives_the_clean_table(form):
    table = read(SAME[form])
    pd.testing.assert_frame_equal(table.frame, CLEAN, check_exact=True)
    assert not table.notes(table.frame)


@pytest.mark.parametrize("form", SAME_WITH_NOTE)
def test_what_was_skipped_or_assumed_is_reported(form):
    content, note = SAME_WITH_NOTE[form]
    table = read(content)
    pd.testing.assert_frame_equal(table.frame, CLEAN, check_exact=True)
    assert note in " ".join(table.notes(table.frame))


@pytest.mark.parametrize(
    ("town", "encoding"),
    [
        ("São Paulo", "cp1252"),
        ("Москва", "cp1251"),
        ("東京都の女性", "cp932"),
        ("👩‍🎨 ℃ ㎡", "utf-8"),
    ],
)
def test_other_scripts(town, encoding):
    frame = CLEAN.assign(town=np.resize([town, "Oslo"], len(CLEAN)))
    assert read(saved(frame).encode(encoding)).frame["town"][0] == town


@pytest.mark.parametrize(
    "gap", ["", "?", " ? ", "NA", "n/a", "NaN", "#DIV/0!", "-", "inf", "1e999"]
)
def test_gap_in_numbers(gap):
    income = read(CSV.replace(str(CLEAN["income"][0]), gap)).frame["income"]
    assert np.isnan(income[0]) and income[1:].equals(CLEAN["income"][1:])


def test_doubtful_thousands_are_reported_unless_another_column_settles_them():
    doubtful = read('a,b\n"1,234",x\n"2,500",y\n')
    assert doubtful.frame["a"].tolist() == [1234, 2500]
    assert "If it means 1.234" in doubtful.notes("a")[0]
    settled = read('a,b\n"1,234","0,5"\n"2,500","1,25"\n')
    assert settled.frame["a"].tolist() == [1.234, 2.5] and not settled.notes("ab")


def test_a_stored_number_is_never_read_as_thousands():
    table = read(workbook(a=[["a", "b"], [1.234, "0,5"], [2.345, "1,25"]]))
    assert table.frame.to_dict("list") == {"a": [1.234, 2.345], "b": [0.5, 1.25]}


def test_names_are_made_distinct_and_may_be_years():
    frame = read("a,a,,2019,y\n" + "1,2,3,4,no\n5,6,7,8,yes\n" * 3).frame
    assert list(frame.columns) == ["a", "a (2)", "Column 3", "2019", "y"] and len(frame) == 6


def test_details_as_wide_as_the_table_are_not_its_header():
    table = read("Report,2024\nBy,HR\n\nx,y\n" + "0.5,0\n1.5,1\n" * 5)
    assert list(table.frame.columns) == ["x", "y"] and len(table.frame) == 10


def test_quoted_separators_line_breaks_and_long_identifiers_survive():
    frame = read('id,b\n9007199254740993,"x, y"\n9007199254740995,"two\nlines"\n').frame
    assert frame.to_dict("list") == {"id": [2**53 + 1, 2**53 + 3], "b": ["x, y", "two lines"]}


def test_one_row_is_a_table():
    pd.testing.assert_frame_equal(read(lines(HEADER, LINES[0])).frame, CLEAN[:1])


REFUSED = {
    "empty": (b"", "is empty"),
    "only spaces": (" \n\n", "is empty"),
    "only a header": (HEADER, "no rows"),
    "no header": (lines(*LINES), "no header"),
    "no header, all words": (saved(CLEAN[["town", "sex", "hired"]], header=False), "no header"),
    "no header, all numbers": ("1,2\n3,4\n5,6\n", "no header"),
    "one column": ("a\n1\n2\n", "not a table"),
    "prose": ("Dear all,\nThe meeting is off.\nSee you soon\n", "not a table"),
    "json": (CLEAN.to_json(orient="records"), "not a table"),
    "web page": ("<!doctype html>\n<p>a, b</p>\n<p>c, d</p>", "not a table"),
    "picture": (b"\x89PNG\r\n\x1a\n" + np.random.default_rng(0).bytes(3000), "not a table"),
    "long row": (lines(HEADER, *LINES[:3], f"{LINES[3]},7", *LINES[4:]), "Line 5.*6 cells"),
    "cut short": (CSV[: CSV.rindex(",")], "Line 61.*4 cells"),
    "open quote": (CSV.replace(",yes", ',"yes', 1), "quotation mark"),
    "broken gzip": (gzip.compress(CSV.encode())[:200], "damaged"),
    "broken parquet": (CLEAN.to_parquet()[:500], "damaged"),
    "broken workbook": (workbook(a=ROWS)[:900], "damaged"),
    "empty workbook": (workbook(a=[]), "is empty"),
    "workbook without a header": (workbook(a=ROWS[1:]), "no header"),
    "bytes in parquet": (CLEAN.assign(photo=b"\xff").to_parquet(), "“photo” holds bytes"),
    "git lfs": ("version https://git-lfs.github.com/spec/v1\noid sha256:0f\nsize 9\n", "Git LFS"),
    "numpy array": (numpy_file(np.save), "NumPy array"),
    "numpy arrays": (numpy_file(np.savez), "NumPy arrays"),
    "json array": ("[1, 2, 3]\n[4, 5, 6]\n", "an array"),
    "json in utf-16": ('[{"a":1,"b":2},\n{"a":2,"b":3}]'.encode("utf-16"), "JSON"),
    "pickle": (b"\x80\x04\x95", "pickle"),
    "bzip2": (bz2.compress(CSV.encode()), "archive to unpack"),
    "arff with a stray value": ("@relation r\n@attribute a {x}\n@data\n5%\n", "ARFF.*line 4"),
    "several files": (zipped(a=CSV, b=CSV), "several files"),
    "a document": (zipped(**{"[Content_Types].xml": "<a/>", "b": "c"}), "not a workbook"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_refusal_names_the_cause(form):
    content, cause = REFUSED[form]
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("form", ["plain", "gzip", "zip", "parquet", "workbook"])
@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_BYTES", 1500), ("MAX_ROWS", 59), ("MAX_COLUMNS", 4)]
)
def test_limits_hold_after_unpacking(form, limit, value, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="over the limit"):
        read(SAME[form])


def test_damaged_files_never_crash():
    random = np.random.default_rng(0)
    for form in ("plain", "all quoted", "decimal commas", "utf-16", "gzip", "parquet", "workbook"):
        whole = SAME[form].encode() if isinstance(SAME[form], str) else SAME[form]
        for _ in range(15):
            content = bytearray(whole[: random.choice([len(whole), random.integers(1, 80)])])
            for place in random.integers(len(content), size=3):
                content[place] = random.choice(list(b'",;\n\0\xff 9'))
            try:
                assert len(read(bytes(content)).frame)
            except InputError as error:
                assert str(error).startswith("Cannot read")


def test_a_frame_of_any_types_equals_its_file():
    frame = CLEAN.assign(
        member=CLEAN["age"] > 40,
        children=pd.array([1, None, 2] * 20, "Int64"),
        joined=datetime.date(2024, 5, 1),
        mixed=[1, "x", None] * 20,
    ).astype({"town": "category", "age": "uint8", "sex": object})
    frame.index = frame.index[::-1]
    assert table_from_frame(frame).fingerprint == read(saved(frame)).fingerprint


def test_a_frame_is_copied():
    frame = CLEAN.copy()
    table = table_from_frame(frame)
    frame.loc[0, ["age", "income"]] = -1
    pd.testing.assert_frame_equal(table.frame, CLEAN)


def test_a_percentage_is_the_fraction_that_a_spreadsheet_stores():
    table = read("a,b\n12.3%,x\n7 %,y\n-150%,x\n")
    assert table.frame["a"].tolist() == [0.123, 0.07, -1.5]


def test_a_last_person_whose_credit_is_average_is_no_row_of_totals():
    rows = ["income,credit,repaid", "10,good,yes", "20,poor,no", "30,good,no", "40,average,yes"]
    assert len(read(lines(*rows)).frame) == 4


def test_a_sheet_can_be_chosen():
    content = workbook(Small=ROWS[:11], Large=ROWS)
    assert len(read(content).frame) == 60
    assert read(content, sheet="small").frame.equals(CLEAN[:10])
    with pytest.raises(InputError, match=r"no such sheet.*“Small”, “Large”"):
        read(content, sheet="Tiny")


@pytest.mark.parametrize("content", [lines(*LINES), workbook(a=ROWS[1:])], ids=["text", "workbook"])
def test_a_file_may_have_no_header(content):
    numbered = CLEAN.set_axis([f"column {n}" for n in range(1, 6)], axis=1)
    pd.testing.assert_frame_equal(read(content, header="no").frame, numbered)


def test_a_header_may_look_like_data():
    assert list(read("0,1\n1,0\n0,1\n1,1\n", header="yes").frame) == ["0", "1"]


def test_the_encoding_and_the_decimal_mark_can_be_named():
    content = 'πόλη,b\nΑθήνα,"1,234"\nΠάτρα,"2,500"\n'.encode("cp1253")
    table = read(content, encoding="cp1253", decimal="comma")
    assert table.frame.to_dict("list") == {"πόλη": ["Αθήνα", "Πάτρα"], "b": [1.234, 2.5]}
    assert not table.notes(table.frame)


@pytest.mark.parametrize(
    ("form", "settings", "cause"),
    [
        ("plain", {"sheet": "a"}, "does not apply to a text file"),
        ("plain", {"encoding": "klingon"}, "encoding cannot be"),
        ("plain", {"encoding": "ascii"}, "not ascii text"),
        ("workbook", {"encoding": "utf-8"}, "does not apply to a workbook"),
        ("parquet", {"header": "no"}, "names its columns"),
    ],
)
def test_a_reading_setting_is_never_ignored(form, settings, cause):
    with pytest.raises(InputError, match=cause):
        read(SAME[form], **settings)


def test_arff_with_every_kind_of_attribute():
    table = read(
        lines(
            "% A comment",
            "@RELATION\tpeople",
            "@ATTRIBUTE\t'home town'\t{'São Paulo',Köln}",
            "@attribute code {1,20}",
            "@attribute age integer",
            '@attribute seen date "yyyy-MM-dd"',
            "@attribute note string",
            "@data",
            "'São Paulo',20,30.5,2024-01-02,'a, b'",
            "Köln,1,?,2024-01-03,c",
            "{2 7, 3 2024-01-04, 4 d}",
        )
    )
    assert table.frame.fillna(-1).to_dict("list") == {
        "home town": ["São Paulo", "Köln", "São Paulo"],
        "code": [20, 1, 1],
        "age": [30.5, -1, 7],
        "seen": ["2024-01-02", "2024-01-03", "2024-01-04"],
        "note": ["a, b", "c", "d"],
    }
    assert table.origin.categorical == ("home town", "code")
