"""A table as people really save it reads the same as the clean one."""

import csv
import gzip
import io
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nngui.data import cells, limits
from nngui.data.datasets.preparing import prepare
from nngui.data.formats.growing import GrowingColumn
from nngui.data.formats.source import Source
from nngui.data.parsing import read_table
from nngui.data.settings import ReadSettings
from nngui.errors import InputError

rng = np.random.default_rng(0)
HEADER = ["area", "income", "change", "city", "sold"]
ROWS = [
    [
        f"{rng.uniform(20, 200):.1f}",
        f"{rng.uniform(1000, 90000):.2f}",
        f"{rng.normal():.2f}",
        ["Málaga", "Köln", "San Remo"][i % 3],
        ["no", "yes"][i % 5 < 2],
    ]
    for i in range(40)
]


def written(rows=ROWS, header=HEADER, number=str, **dialect):
    text = io.StringIO()
    changed = [[*map(number, row[:3]), *row[3:]] for row in rows]
    csv.writer(text, lineterminator="\n", **dialect).writerows([header] * bool(header) + changed)
    return text.getvalue()


def continental(number):
    return f"{float(number):,.2f}".translate(str.maketrans(",.", ".,"))


def table_from(content, **settings):
    content = content if isinstance(content, bytes) else content.encode()
    return read_table(Source("table.csv", content), ReadSettings(**settings))


def with_cell(row, column, text):
    rows = [list(each) for each in ROWS]
    rows[row][column] = text
    return written(rows)


CLEAN = written()
LINES = CLEAN.splitlines()
FORMS = {
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "bars": written(delimiter="|"),
    "aligned": "\n".join("".join(f"{cell:>12}" for cell in row) for row in [HEADER, *ROWS]),
    "no-break spaces": written(delimiter=" ").replace(" ", "\xa0", 30),
    "single spaces": written(delimiter=" "),
    "quoted": written(quoting=csv.QUOTE_ALL),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": written(number=lambda n: n.replace(".", ","), delimiter=";"),
    "quoted decimal commas": written(number=lambda n: n.replace(".", ",")),
    "thousands points": written(number=continental, delimiter=";"),
    "thousands commas": written(number=lambda n: f"{float(n):,.2f}"),
    "thousands spaces": written(
        number=lambda n: continental(n).replace(".", "\u202f"), delimiter="\t"
    ),
    "currency": written(number=lambda n: f"{n} €"),
    "minus signs": written(number=lambda n: n.replace("-", "−")),
    "trailing minus": written(number=lambda n: n[1:] + "-" if n[0] == "-" else n),
    "brackets": written(number=lambda n: f"({n[1:]})" if n[0] == "-" else n),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": written(delimiter="\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no header": written(header=None),
    "title": "Sales, spring\n\n" + CLEAN,
    "title and no header": "Spring sales\n" + written(header=None),
    "padded title": "Sales,,,,\nMade,2024-01-02,,,\n,,,,\n" + CLEAN,
    "sep line": "sep=;\n" + written(delimiter=";"),
    "comment header": "# " + CLEAN,
    "units row": "\n".join([LINES[0], "m2,EUR,%,,", *LINES[1:]]),
    "group row": "size,money,money,,\n" + CLEAN,
    "blank rows": "\n".join([*LINES[:9], "", "  ", ",,,,", *LINES[9:], ",,,,"]),
    "blank column": "\n".join(line.replace(",", ",,", 1) for line in LINES),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "row numbers": "\n".join(f"{i - 1 if i else ''},{line}" for i, line in enumerate(LINES)),
    "row names from R": "\n".join(f"{i}," * bool(i) + line for i, line in enumerate(LINES)),
    "duplicate names": written(header=["size", "size", "size", "city", "sold"]),
    "header again": "\n".join([*LINES[:20], LINES[0], *LINES[20:]]),
    "total": CLEAN + "Total,1,2,,\n",
    "label case and spaces": with_cell(0, 4, " YES "),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_messy_file_gives_the_clean_files_numbers(form):
    clean, messy = prepare(table_from(CLEAN)), prepare(table_from(FORMS[form]))
    assert clean.encoding.input_offset[0] == pytest.approx(
        np.mean([float(ROWS[i][0]) for i in clean.training.rows])
    )
    assert messy.classes == ("no", "yes")
    assert messy.encoding.inputs[-1].levels == ("Köln", "Málaga", "San Remo")
    assert messy.encoding.input_offset == pytest.approx(clean.encoding.input_offset)
    assert messy.training.x == pytest.approx(clean.training.x)
    assert np.array_equal(messy.training.y, clean.training.y)


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("title", "Skipped above the data: row 1"),
        ("blank rows", "Skipped 4 empty rows"),
        ("blank column", "Skipped 1 empty column"),
        ("total", "1 footer row: 42"),
        ("duplicate names", "“size (2)”"),
        ("label case and spaces", "read “YES” as “yes”"),
    ],
)
def test_nothing_is_dropped_in_silence(form, note):
    assert note in " ".join(prepare(table_from(FORMS[form])).notes)


@pytest.mark.parametrize("mark", ["?", "NA", " ", "", "n/a", "null", "#N/A"])
def test_marks_for_missing_leave_a_column_numeric(mark):
    dataset = prepare(table_from(with_cell(3, 0, mark)))
    area = dataset.schema.profiles[0]
    assert (area.kind, list(area.absent), dataset.notes) == ("number", [3], ())


@pytest.mark.parametrize("repeats", [1, 3500])
def test_a_stray_word_is_reported_with_its_row(repeats):
    text = written(ROWS * (repeats - 1)) + with_cell(7, 1, "about 5").split("\n", 1)[1]
    dataset = prepare(table_from(text))
    assert dataset.schema.profiles[1].kind == "number"
    assert f"“about 5” in row {40 * (repeats - 1) + 9}" in dataset.notes[0]


def test_none_and_na_can_be_categories():
    table = table_from("pain,region,y\n" + "None,NA,1\nMild,EU,2\nNA,AS,3\n" * 4)
    assert table["pain"].labels.names == ("Mild", "None")
    assert table["region"].labels.names == ("AS", "EU", "NA")


def test_a_number_that_could_be_read_two_ways_is_asked_about():
    text = "a;b\n1,234;1\n12,500;2\n"
    with pytest.raises(InputError, match=r"“1,234” could be 1234 or 1\.234") as raised:
        table_from(text)
    assert list(table_from(text, **raised.value.fixes["Decimal comma"])["a"].numbers) == [
        1.234,
        12.5,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        (CLEAN + "1,2,3,Remo, San,no\n", "Row 42 .* more cells"),
        (written(ROWS * 30) + "1,2,3,a,b,c,d,e\n", "Row 1202 .* more cells"),
        (CLEAN + '1,2,3,"Remo,no\n4,5,6,Köln,no\n', "Row 42 .* never closes"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged"),
        (",".join(["1"] * 30_000), "30,000 columns"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        table_from(text)


def test_a_file_that_unpacks_hugely_is_refused(monkeypatch, write):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_table(Source.of(write(gzip.compress(b"0,0\n" * 10**6))))


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_grouped_number_is_read_back(number, marks):
    text = f"{number:,.2f}".translate(str.maketrans(",.", marks))
    assert {cells.to_number(text, cells.Notation(mark)) for mark in ("point", "comma")} == {
        float(number)
    }


@given(st.text('ab1.,;" \t\n-#', max_size=60))
def test_any_text_gives_a_data_set_or_a_message(text):
    try:
        assert len(prepare(table_from(text)).training) > 0
    except InputError as error:
        assert not isinstance(error.__cause__, LookupError | TypeError | AttributeError)


def test_a_comma_that_means_two_things_in_one_file_is_asked_about():
    with pytest.raises(InputError, match="seems to group thousands"):
        table_from("a;b\n" + "2,6;1,360\n1,5;987\n" * 3)


def test_cells_with_line_breaks_survive_reading_in_blocks():
    table = table_from("a,b\n" + '1,"first line\nsecond line"\n' * 200_000)
    assert (len(table), table["b"].texts) == (200_000, ("first line\nsecond line",))


def test_plus_and_minus_are_two_classes():
    assert prepare(table_from("1.5,+\n2.5,-\n" * 9)).classes == ("+", "-")


@pytest.mark.parametrize(
    "header", ["0,1,2,target", "0,1,target", ",0,1", "2019,2020", "1.5,2.0,2.5,3.0,3.5,4.0,fat"]
)
def test_columns_can_be_named_by_numbers(header):
    names = header.split(",")
    body = "\n".join(",".join(map(str, row)) for row in rng.random((9, len(names))))
    table = table_from(f"{header}\n{body}")
    assert (len(table), table.names[1:]) == (9, tuple(names[1:]))
    assert bool(table.notes) == names[-1].isdecimal()


@pytest.mark.parametrize(
    "text",
    [
        "0,1\n0.1,0.99\n0.2,0.98\n0.3,0.95\n",
        "overcast,hot,yes\n" + "sunny,mild,no\nrain,cool,yes\n" * 3,
    ],
)
def test_an_unusual_first_row_is_still_data(text):
    assert len(table_from(text)) == text.count("\n")


def test_a_german_total_is_no_row_of_data():
    assert len(table_from("Ort;Miete\nNord;1,5\nWest;2,5\nSumme;4,0\n")) == 2


def test_decimal_commas_between_single_spaces_are_no_separators():
    table = table_from("4,32 0,6 1,25\n1,5 2,75 3,5\n" * 3)
    assert [column.numbers[0] for column in table.columns] == [4.32, 0.6, 1.25]


def test_a_header_may_leave_the_leading_label_unnamed():
    table = table_from("row,hue\n" + "SKY,1,2.5\nPATH,3,4.5\n" * 5)
    assert (table.names[0], table["hue"].numbers[0]) == ("column 1", 2.5)


def test_a_long_file_that_breaks_off_in_its_last_row_is_noted():
    assert "Row 1202 has too few cells" in table_from(written(ROWS * 30) + "1.5,2").notes[0]


@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
def test_single_quotes_read_as_double_ones(quoting):
    rows = [[*row[:3], row[3].replace(" ", ", "), row[4]] for row in ROWS]
    single, double = (
        read_table(Source("t.csv", written(rows, quotechar=quote, quoting=quoting).encode()))
        for quote in "'\""
    )
    assert single.names == double.names == tuple(HEADER)
    assert [each.text(2) for each in single.columns] == [each.text(2) for each in double.columns]


def test_apostrophes_in_names_are_no_quotes():
    table = read_table(Source("t.csv", b"town,n\n's-Hertogenbosch,1\nL'Aquila,2\n't Zand,3\n"))
    assert table["town"].texts == ("'s-Hertogenbosch", "L'Aquila", "'t Zand")


def test_libsvm_is_refused_by_name():
    with pytest.raises(InputError, match="LIBSVM"):
        read_table(Source("t", b"+1 1:0.7 2:1 3:1 5:-0.3\n-1 1:0.5 2:-1 4:3e-2\n+1 2:0.1\n"))


def test_codes_keep_their_zeros_and_postcodes_are_categories():
    rows = (f"{i * 1.5},{['02139', '94110'][i % 2]},{4000 + i % 4},0{i % 3}" for i in range(60))
    text = "\n".join(["size,area,Post code,label", *rows])
    encoding = prepare(read_table(Source("t.csv", text.encode()))).encoding
    assert encoding.classes == ("00", "01", "02")
    assert encoding.input_names[:4] == ["size", "area=02139", "area=94110", "Post code=4000"]


@given(
    st.lists(
        st.lists(st.sampled_from([0, 300, 1.5]) | st.none(), min_size=1)
        | st.text("ab", min_size=1),
        min_size=1,
    )
)
def test_a_column_keeps_its_cells_whatever_each_block_turns_out_to_hold(blocks):
    column, expected = GrowingColumn(pieces=1), []
    for block in blocks:
        if isinstance(block, str):
            column.add(np.arange(len(block)), np.array(list(block), object))
            expected += block
        else:
            column.add(np.array([np.nan if each is None else each for each in block]), None)
            expected += ["" if each is None else str(each) for each in block]
    assert list(map(column.column().text, range(column.rows))) == expected


@pytest.mark.parametrize("block", [4000, 10**7])
def test_identifiers_keep_every_letter_however_alike_or_long(block, monkeypatch):
    monkeypatch.setattr("nngui.data.formats.bulk._BLOCK", block)
    names = [f"orders-{a}abc{b}def{c}" for a, b, c in product("0123456789ab", repeat=3)] * 2
    names[1500:1503] = "ö" * 40, "", "NA"
    column = table_from("name,y\n" + "".join(f"{name},1\n" for name in names))["name"]
    assert list(map(column.text, range(len(names)))) == names
    assert len(column.texts) == len(set(names)) - 1
