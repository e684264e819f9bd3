"""A row gets one answer: alone or among many, and by every way of asking."""

import ast
import io
import re
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.io import savemat

import nngui
from nngui.data.parsing import read_table
from nngui.errors import InputError
from nngui.files.exports import EXPORTS
from nngui.files.script import embedded_modules
from nngui.training.experiment import Experiment
from tests.helpers import as_file, learned
from tests.messy_tables import ROWS, messy_tables, train_on


@settings(max_examples=25)
@given(table=messy_tables())
def test_every_way_of_asking_gives_one_answer(table, cli, capsys, tmp_path):
    model, script, new = (tmp_path / name for name in ("m.npz", "predict.py", "new.csv"))
    train_on(table, cli, tmp_path / "table.csv", model, script)
    standalone = runpy.run_path(script)

    def printed(content):
        new.write_bytes(content)
        ours = cli("predict", model, new).out
        standalone["main"](new)
        assert capsys.readouterr().out == ours
        return pd.read_csv(io.StringIO(ours), dtype=str).set_index("id")

    together = printed(table.file())
    assert len(together) == ROWS
    assert printed(table.file(clutter=True)).drop(columns="row").equals(together)
    for i in (0, 1, 4, 11, 29):
        assert printed(table.file(table.rows[i : i + 1])).equals(together[i : i + 1])

    expected = together.iloc[:, -1].astype(float).to_numpy()
    in_python = standalone["predict"](table.frame())
    assert in_python.iloc[:, -1].to_numpy() == pytest.approx(expected)
    assert list(nngui.load(model).predict(table.frame())) == list(in_python.prediction)


def test_the_embedded_modules_can_be_joined():
    defined = Counter()
    for source in embedded_modules().values():
        assert not re.search(r"^\s*(import|from) (nngui|__future__)", source, re.M)
        for statement in ast.parse(source).body:
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                names = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
                stored = getattr(statement, "targets", None) or [statement.target]
                defined.update(each.id for each in names if each in stored)
            elif hasattr(statement, "name"):
                defined[statement.name] += 1
    # Both `core` and `data` have their own word for an array, and it is the same.
    assert [name for name, count in defined.items() if count > 1] == ["Array"]
    assert "nngui.data.cells" in embedded_modules()


def test_the_script_needs_only_numpy_and_pandas(tmp_path):
    towns = "town;y\n" + "".join(f"Пермь;1,{i}\nСамара;9,{i}\n" for i in range(9))
    snapshot = learned(towns.encode("cp1251"), epochs=50)
    EXPORTS[".py"].write(script := tmp_path / "predict.py", snapshot)
    (new := tmp_path / "new.csv").write_text("town\nСамара\n", "cp1251")
    barred = "nngui", "scipy", "charset_normalizer", "threadpoolctl", "PySide6"
    code = f"import runpy, sys; sys.modules.update(dict.fromkeys({barred})); del sys.argv[0]; "
    command = [sys.executable, "-c", code + "runpy.run_path(sys.argv[0], run_name='__main__')"]
    printed = subprocess.check_output([*command, script, new], text=True)
    assert float(printed.split()[1]) == pytest.approx(snapshot.model().predict([["Самара"]])[0])


def answers(training, new, **settings):
    model = learned(training, epochs=2, **settings).model()
    table = read_table(as_file(new), None, model.encoding.expected)
    return list(model.apply(table, Experiment().data).values)


def rows(header, cell, count=40):
    return f"{header}\n" + "".join(f"{cell(i)};{i % 7 + i / 9:.2f}\n" for i in range(count))


DAYS = pd.date_range("2024-01-01", periods=40)
SAME = {
    "1 for True": (rows("m;y", lambda i: i % 2 > 0), "m\n1\n0\n", "m\nTrue\nFalse\n"),
    "TRUE for 1": (rows("m;y", lambda i: i % 2), "m\nTRUE\nFALSE\n", "m\n1\n0\n"),
    "thousands": (
        "km;y\n" + "".join(f"{9000 + 3700 * i};{i * i}\n" for i in range(40)),
        "km;y\n101.321;1\n35.000;1\n",
        "km;y\n101321;1\n35000;1\n",
    ),
    "another code page": (
        rows("łan;y", lambda i: ["Łódź", "Gdańsk"][i % 2]).encode("cp1250"),
        "łan\nŁódź\nGdańsk\n",
        "łan\nŁódź\nGdańsk\n".encode("cp1250"),
    ),
    "a header where training had none": (
        rows("", lambda i: f"{i / 3:.1f};{'pq'[i % 2]}").strip(),
        "size;kind\n2.5;p\n7.5;q\n",
        "2.5;p\n7.5;q\n",
    ),
}


@pytest.mark.parametrize("case", SAME)
def test_the_same_rows_written_otherwise_get_the_same_answers(case):
    training, one, other = SAME[case]
    assert answers(training, one) == answers(training, other)
    assert len(set(answers(training, one))) == 2


@pytest.mark.parametrize("new", ["2025-01-02", "02/01/2025", "45659", "1735776000", "2 Jan 2025"])
def test_a_date_is_the_same_day_however_it_is_written(new):
    training = rows("date;y", lambda i: f"{DAYS[i]:%d/%m/%Y}")
    thursday_in_january = answers(training, "date\n18/01/2024\n", use="date")
    assert answers(training, f"date\n{new}\n", use="date") == thursday_in_january


@pytest.mark.parametrize(
    ("form", "new"), [("%Y-%m-%d", "01/02/2025\n"), ("%d/%m/%Y", "01/02/2025\n01/30/2025\n")]
)
def test_a_date_that_training_does_not_settle_is_asked_about(form, new):
    with pytest.raises(InputError, match="day or with the month"):
        answers(rows("date;y", lambda i: DAYS[i].strftime(form)), "date\n" + new, use="date")


def test_another_row_never_changes_what_a_number_means():
    training = rows("x;y", lambda i: i / 4).replace(";", ",")
    assert answers(training, 'x,y\n"5,000",1\n"4500,5",1\n')[:1] == pytest.approx(
        answers(training, "x,y\n5000,1")
    )


rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"sent": 1.7e9 + rng.uniform(0, 900, 200), "size": 10 ** rng.uniform(0, 6, 200)}
).round(2)
LATE = (FRAME.sent - 1.7e9) / 300 > np.log10(FRAME["size"]) / 2


def test_answers_say_their_row_when_rows_are_skipped_and_a_blank_column_is_named(
    cli, write, tmp_path
):
    data = write(FRAME.assign(late=LATE).to_csv(index=False))
    cli("train", data, "--epochs", 1, "--out", model := tmp_path / "m.npz")
    result = cli("predict", model, write("sent,size\n1700000001,\n,\n1700000002,\n"))
    assert list(pd.read_csv(io.StringIO(result.out)).row) == [2, 4]
    assert "No row has a value for “size”" in result.err


@pytest.mark.parametrize("labels", [[0, 1], [-1.5, 2.0], [False, True], ["01", "02"], ["a", "7"]])
def test_labels_come_back_with_their_type(labels):
    frame = FRAME.assign(label=np.array(labels)[LATE * 1])
    predicted = learned(frame).model().predict(frame)
    assert predicted.dtype.kind == np.array(labels).dtype.kind
    assert np.mean(predicted == frame.label) > 0.9


def test_a_mat_answers_as_the_npz_does_and_says_what_it_cannot_hold(cli, write, tmp_path):
    frame = FRAME.assign(zone=rng.choice(["süd", "nord"], 200), label=rng.integers(3, size=200))
    data, options = (
        write(frame.to_csv(index=False)),
        ["--activation", "sigmoid", "--cost", "logistic"],
    )
    new = frame[["zone", "size", "sent"]].assign(id=range(200)).mask(frame["size"] < 9, axis=0)
    new, printed = write(new.assign(id=range(200)).to_csv(index=False), "new.csv"), []
    for model in (tmp_path / "m.npz", tmp_path / "m.mat"):
        said = cli("train", data, *options, "--epochs", 9, "--out", model).err
        printed.append(pd.read_csv(io.StringIO(cli("predict", model, new).out)))
    pd.testing.assert_frame_equal(*printed, atol=1e-6)
    assert "put “size” on a log scale" in said


@pytest.mark.parametrize(
    "target", [LATE, FRAME["size"] ** 0.9 * np.exp((FRAME.sent - 1.7e9) / 900)]
)
def test_onnx_and_the_readme_hold_unix_times_log_scales_and_gaps(target, tmp_path, monkeypatch):
    snapshot = learned(FRAME.assign(y=target))
    assert snapshot.dataset.encoding.on_log_scale == ["size", "y"][: 1 + (target is not LATE)]
    x = FRAME.to_numpy(copy=True)
    x[:3, 1] = np.inf, -np.inf, np.nan
    with pytest.warns(UserWarning, match="counted as missing"):
        expected = snapshot.model().predict(x).astype(float)

    monkeypatch.chdir(tmp_path)
    EXPORTS[".onnx"].write(Path("m.onnx"), snapshot)
    predicted = onnxruntime.InferenceSession("m.onnx").run(None, {"input": x})[0].ravel()
    assert (predicted == "True" if target is LATE else predicted) == pytest.approx(expected, 1e-4)
    assert "float64" in EXPORTS[".onnx"].caveats(snapshot.dataset.encoding)[0]

    EXPORTS[".npz"].write(Path("weights.npz"), snapshot)
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    exec(re.search(r"```python\n(import json.*?)```", readme, re.S)[1], scope := {"x": x})
    scope["m"].close()
    assert scope["prediction"].ravel().astype(float) == pytest.approx(expected)


def test_bare_thetas_find_the_header_of_a_short_file(cli, write, tmp_path):
    savemat(model := tmp_path / "t.mat", {"Theta1": rng.normal(size=(3, 3))})
    data = write("a,b,y\n" + "".join(f"{i / 2},{i % 2},{1 + i % 3}\n" for i in range(5)))
    assert cli("train", data, "--weights", model, "--target", "y", "--epochs", 0).status == 0
    assert len(cli("predict", model, data).out.splitlines()) == 6


def test_a_lone_column_of_decimal_commas_is_not_split():
    training = rows("dose;y", lambda i: f"{i // 4},{i % 4}5")
    expected = answers(training, "dose;y\n2,5;0\n7,25;0\n")
    assert answers(training, "dose\n2,5\n7,25\n") == answers(training, "2,5\n7,25\n") == expected


def test_a_lone_column_is_asked_about_where_training_had_commas_between_cells():
    with pytest.raises(InputError, match="--decimal comma"):
        answers(rows("dose;y", lambda i: i / 4).replace(";", ","), "dose\n2,5\n7,25\n")


def test_a_trailing_separator_does_not_stand_for_a_leading_target():
    training = rows("", lambda i: f"{i % 3};{i / 8}").strip()
    with_one, without = (answers(training, f"1.5;2{end}\n", target="1") for end in (";", ""))
    assert with_one == without


def test_columns_named_by_numbers_match_by_name():
    frame = pd.DataFrame(rng.random((60, 3)), columns=[450, 550, 650])
    model = learned(frame.assign(fat=frame[450]), epochs=2).model()
    assert list(model.predict(frame[[650, 450, 550]])) == list(model.predict(frame))


def test_a_workbooks_percentages_are_those_of_the_csv():
    training = rows("load;y", lambda i: f"{5 + 2 * i}%")
    pd.DataFrame({"load": [0.5, 0.07]}).to_excel(book := io.BytesIO(), index=False)
    assert answers(training, book.getvalue()) == answers(training, "load\n50%\n7%\n")
