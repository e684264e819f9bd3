"""What a file declares wins over any guess, and its text is legible."""

import datetime as dt
import io
import struct

import numpy as np
import openpyxl
import pandas as pd
import pytest
from odf import opendocument, table, text
from scipy.io import savemat
from scipy.sparse import csc_array

from nngui.errors import InputError
from tests.data.test_formats import X, Y, numbers
from tests.helpers import opened


def arff(kind, labels, before=""):
    rows = "".join(f"{i / 2},{i % 7},{labels[i % len(labels)]}\n" for i in range(24))
    attributes = f"@attribute a real\n@attribute b real\n@attribute last {kind}\n"
    return f"{before}@relation r\n{attributes}@data\n{rows}"


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (["Co", "CO", "CO", "CO", "CO", "CO"], ("CO", "Co")),
        (["NA", "null", "ok"], ("NA", "null", "ok")),
        ([r"'a\tb'", "atb", "'50%'"], ("50%", "a\tb", "atb")),
        (["'?'", "T"], ("'?'", "T")),
        (["1", "1.0", "01"], ("1", "1.0", "01")),
    ],
)
def test_every_declared_level_is_meant(written, classes):
    assert set(opened(arff("{" + ",".join(written) + "}", written)).classes) == set(classes)


def test_a_declared_number_is_a_regression_behind_any_amount_of_comment():
    dataset = opened(arff("integer", "012", before="% a long preamble\n" * 9000))
    assert (dataset.schema.targets[0].name, dataset.schema.task) == ("last", "regression")


def test_a_comment_after_a_sparse_row_is_no_cell():
    dataset = opened(arff("{x,y}", "xy") + "{0 7, 2 y} % seen 1 time\n")
    assert [each.text(24) for each in dataset.table.columns] == ["7", "0", "y"]


@pytest.mark.parametrize(
    ("labels", "count"),
    [
        ("AA Aa aa", 3),
        ("Mb MB kB", 3),
        ("red red red red Red blue", 2),
        ("Male male Female female", 2),
    ],
)
def test_spellings_in_even_use_stay_apart(labels, count):
    column = np.resize(labels.split(), 120)
    assert len(opened(pd.DataFrame({"a": np.arange(120) / 7, "class": column})).classes) == count


@pytest.mark.parametrize(
    "header",
    [
        "kind\tzone\tnote\tsize\nd\tdiscrete\ts\tc\nclass\t\tmeta\t\n",
        "cD#kind\tD#zone\ti#note\tC#size\n",
    ],
)
def test_oranges_headers_give_types_and_roles(header):
    dataset = opened(header + "".join(f"{i % 2}\t{i % 3}\t{i % 5}\t{i / 3}\n" for i in range(30)))
    assert (len(dataset.table), dataset.schema.target_guessed) == (30, False)
    assert dataset.encoding.input_names == ["zone=0", "zone=1", "zone=2", "size"]


TOWNS = {
    "cp1251": ["Пермь", "Самара", "город"],
    "cp1253": ["Πάτρα", "Λάρισα", "πόλη"],
    "cp1252": ["Besançon", "Düren", "région"],
    "gb18030": ["上海", "广州", "城市"],
    "cp932": ["さいたま", "大阪", "都市"],
    "cp949": ["부산", "대구", "도시"],
    "utf-16-le": ["Łódź", "Plzeň", "město"],
}


def towns(first, second, name):
    return f"x;{name}\n" + "".join(f"{i},5;{[first, second][i % 2]}\n" for i in range(40))


@pytest.mark.parametrize("encoding", TOWNS)
def test_text_in_any_code_page_is_legible(encoding):
    dataset = opened(towns(*TOWNS[encoding]).encode(encoding))
    assert {*dataset.classes, dataset.table.names[1]} == set(TOWNS[encoding])
    assert dataset.table.read_as["encoding"] == encoding


def test_the_encoding_can_be_overruled():
    content = towns("Gdańsk", "Łódź", "miasto").encode("cp1250")
    assert opened(content, encoding="windows-1250").classes == ("Gdańsk", "Łódź")
    with pytest.raises(InputError, match="no encoding called “polish”"):
        opened(content, encoding="polish")


def test_one_bad_byte_after_a_byte_order_mark_spoils_one_cell():
    dataset = opened(towns("grün", "weiß", "Größe").encode("utf-8-sig") + b"9,5;gr\xfcn\n")
    assert {"Größe", "grün", "weiß"} <= {*dataset.classes, *dataset.table.names}


def test_units_below_the_header_are_not_the_names():
    rows = "".join(f"{i % 9};{i * 700};{9000 - i}\n" for i in range(30))
    assert opened("age;distance;price\nyears;km;EUR\n" + rows).table.names[0] == "age"


def test_several_currencies_are_not_one_number_but_one_slip_is_a_gap():
    def fees(signs):
        rows = (f"{signs[i % len(signs)]}{100 + i},{i % 7},{i % 2}\n" for i in range(100))
        return opened("fee,b,label\n" + "".join(rows))

    assert fees("$¥€").schema.ignored == {"fee": "numbers in more than one unit: $, ¥ and €"}
    assert list(fees("$" * 99 + "€").schema.inputs[0].absent) == [99]


def test_a_workbooks_hidden_sheets_merged_cells_and_durations():
    book = openpyxl.Workbook()
    book.active.append(["lap", "b", "team"])
    for i in range(30):
        book.active.append([dt.timedelta(hours=i, seconds=5), i % 7, {0: "red", 12: "blue"}.get(i)])
    book.active.merge_cells("C2:C13"), book.active.merge_cells("C14:C31")
    (lookup := book.create_sheet("lookup")).sheet_state = "hidden"
    for i in range(99):
        lookup.append([i, i, i])
    book.save(content := io.BytesIO())
    dataset = opened(content.getvalue())
    assert list(dataset.table["team"].labels.index) == [1] * 12 + [0] * 18
    assert dataset.schema.inputs[0].numbers[29] == 29 * 3600 + 5


def test_a_merged_cell_in_an_ods_holds_for_its_rows():
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="a")
    for i in range(20):
        sheet.addElement(row := table.TableRow())
        row.addElement(table.TableCell(valuetype="float", value=i / 3))
        label = table.TableCell(valuetype="string", numberrowsspanned=10)
        label.addElement(text.P(text="xy"[i // 10]))
        row.addElement(table.CoveredTableCell() if i % 10 else label)
    book.spreadsheet.addElement(sheet)
    book.write(content := io.BytesIO())
    assert list(opened(content.getvalue()).table.columns[1].labels.index) == [0] * 10 + [1] * 10


def mat(variables, **how):
    savemat(stream := io.BytesIO(), variables, **how)
    return stream.getvalue()


def element(kind, content, claimed=0):
    return struct.pack("<2I", kind, len(content) + claimed) + content + bytes(-len(content) % 8)


PLAIN = mat({"X": X, "y": Y})
SHAPE = element(5, struct.pack("<2I", 1, 1))
NUMBER = element(6, struct.pack("<2I", 13, 0)) + SHAPE + element(1, b"") + element(6, bytes(4))
MATLAB_STRING = element(6, struct.pack("<2I", 17, 0)) + b"".join(
    [element(1, b"title"), element(1, b"MCOS"), element(1, b"string"), element(14, NUMBER)]
)
OCTAVE_TEXT = element(6, struct.pack("<2I", 4, 0)) + SHAPE + element(1, b"c") + element(16, b"A")
MATS = {
    "version 4": mat({"X": X, "y": Y * 1.0}, format="4"),
    "an empty struct": mat({"X": X, "y": Y, "options": {}}),
    "a sparse matrix in a struct": mat({"data": {"X": csc_array(X), "y": Y}}),
    "structs in structs": mat({"all": {"train": {"X": X, "y": Y}}}),
    "an array of records": mat({"r": np.rec.fromarrays([*X.T, Y], names="a,b,c,d,label")}),
    "cells and complex numbers": mat({"X": X, "y": Y, "c": np.array([{}, "a"]), "z": 1j * Y}),
    "a MATLAB string": PLAIN + element(14, MATLAB_STRING),
    "a length that Octave got wrong": PLAIN + element(14, OCTAVE_TEXT, claimed=4),
    "examples and targets in columns": mat({"inputs": X.T[:3], "targets": np.eye(3)[Y].T}),
}


@pytest.mark.parametrize("form", MATS)
def test_a_mat_opens_whatever_else_it_holds(form):
    dataset = opened(MATS[form])
    assert numbers(dataset)[:, :3] == pytest.approx(X[:, :3])
    assert list(dataset.encoding.read_targets(dataset.table)[:, 0]) == list(Y)


def test_a_csv_may_start_with_the_word_matlab():
    assert opened("MATLAB 5 marks,y\n1.5,2\n2.5,3\n4,9\n").table.names[0] == "MATLAB 5 marks"
