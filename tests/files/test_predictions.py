import io

import numpy as np
import pandas as pd
import pytest

import nngui
from nngui.data.table import table_of

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "id": [f"{i:04}" for i in range(60)],
        "size": rng.uniform(1, 9, 60).round(3),
        "grade": rng.choice(["1", "2", "3+"], 60),
        "day": pd.date_range("2024-01-01", periods=60).strftime("%d/%m/%Y"),
        "class": rng.choice(["=cmd()", "<=50K"], 60),
    }
)
FRAME.loc[5, "size"] = np.nan


@pytest.fixture
def predict(cli, write, tmp_path):
    cli(
        "train",
        write(FRAME.to_csv(index=False)),
        "--use",
        "day",
        "--epochs",
        3,
        "--out",
        tmp_path / "m.npz",
    )

    def predict(frame, *options, **how):
        result = cli(
            "predict",
            tmp_path / "m.npz",
            write(frame.to_csv(index=False, **how), "new.csv"),
            *options,
        )
        result.frame = result.out and pd.read_csv(io.StringIO(result.out), dtype={"id": str})
        return result

    return predict


def test_identifiers_are_kept_and_formulas_stay_text(predict):
    result = predict(FRAME.replace("0001", "@SUM(A1)")).frame
    assert list(result) == ["id", "prediction", "probability_<=50K", "probability_=cmd()"]
    assert list(result.id[:3]) == ["0000", "'@SUM(A1)", "0002"]
    assert set(result.prediction) == {"<=50K", "'=cmd()"}


def test_columns_match_by_name_in_any_order(predict):
    changed = FRAME[["day", "grade", "id", "size"]].rename(columns=str.upper).assign(extra=1)
    assert predict(changed).out.split("\n")[1:] == predict(FRAME).out.split("\n")[1:]


@pytest.mark.parametrize("how", [{}, {"sep": ";", "decimal": ","}])
def test_one_row_alone_gets_the_same_answer_as_among_many(predict, how):
    together = predict(FRAME).out.splitlines()
    for row in range(7):
        alone = predict(FRAME[row : row + 1], *["--decimal", "comma"] * bool(how), **how)
        assert alone.out.splitlines()[1] == together[row + 1]


def test_a_decimal_comma_is_never_silently_taken_for_thousands(predict):
    result = predict(FRAME[:1].assign(size=1.234), sep=";", decimal=",")
    assert "could be 1234 or 1.234" in result.err


def test_a_missing_column_is_named(predict):
    result = predict(FRAME.drop(columns="grade"))
    assert (result.status, result.out) == (2, "")
    assert "“grade”" in result.err


def test_an_unseen_category_counts_as_missing_and_is_reported(predict, tmp_path):
    unseen = predict(FRAME.assign(grade="new"))
    assert "never saw, in 60 rows: “new”" in unseen.err
    assert unseen.out == predict(FRAME.assign(grade="")).out
    with pytest.warns(UserWarning, match="never saw"):
        nngui.load(tmp_path / "m.npz").predict(FRAME.assign(grade="new"))


def test_a_file_without_a_header_may_lack_its_target(cli, write, tmp_path):
    rows = FRAME[["class", "grade", "size"]]
    data = write(rows.to_csv(index=False, header=False))
    cli("train", data, "--target", 1, "--epochs", 2, "--out", model := tmp_path / "m.npz")
    one = write(rows.iloc[:1, 1:].to_csv(index=False, header=False), "one.csv")
    assert (
        cli("predict", model, one).out.splitlines()
        == cli("predict", model, data).out.splitlines()[:2]
    )


def test_a_separate_file_is_scored_as_the_test_set(cli, write, tmp_path):
    test = write(FRAME[40:].to_csv(index=False, sep="\t"), "test.txt")
    model, data = tmp_path / "m.npz", write(FRAME[:40].to_csv(index=False))
    result = cli("train", data, "--test", test, "--out", model, "--json").json
    assert result["test_score"] == np.mean(
        nngui.load(model).predict(FRAME[40:]) == FRAME["class"][40:]
    )


@pytest.mark.parametrize("row", ["?,mild,2", ",mild,2", "1,none,2", "1,mild,", "a,1,,2", "a,1,,2,"])
def test_a_gap_in_a_lone_row_without_a_header_shifts_no_column(row, cli, write, tmp_path):
    data = "".join(f"{'ab'[i % 2]},{i % 7},{['none', 'mild'][i % 3 > 0]},{i}\n" for i in range(30))
    cli("train", write(data), "--target", 1, "--epochs", 2, "--out", model := tmp_path / "m.npz")
    cells = [cell or None for cell in row.removeprefix("a,").split(",")[:3]]
    expected = nngui.load(model).apply(table_of([cells])).probabilities[0]
    answer = cli("predict", model, write(row, "one.csv")).out.splitlines()[1]
    assert list(map(float, answer.split(",")[1:])) == pytest.approx(expected)


@pytest.mark.parametrize("layout", ["{a},,{b},{c},{y}", "{y},{a},,{b},{c}"])
@pytest.mark.parametrize("b", ["0.5", ""])
def test_one_bare_row_with_the_training_files_spacer_column(layout, b, cli, write, tmp_path):
    rows = np.random.default_rng(0).normal(size=(40, 4)).round(2)
    text = "".join(layout.format(**dict(zip("abcy", row, strict=True))) + "\n" for row in rows)
    target = 1 if layout.startswith("{y}") else 4
    cli(
        "train",
        write(text),
        "--target",
        target,
        "--epochs",
        2,
        "--out",
        model := tmp_path / "m.npz",
    )
    alone = cli("predict", model, write(layout.format(a=1.5, b=b, c=2.5, y=0.1), "whole.csv")).out
    assert float(alone.split()[1]) == pytest.approx(
        nngui.load(model).predict(np.array([[1.5, float(b or "nan"), 2.5]]))[0]
    )
    if b:
        assert cli("predict", model, write(f"1.5,,{b},2.5", "inputs.csv")).out == alone


def test_far_out_and_empty_rows_are_pointed_out(predict):
    far = FRAME[:3].assign(size=[5, 900, None], grade=["1", "2", None], day=[*FRAME.day[:2], None])
    notes = predict(far).err
    assert "“size” has 900 in row 3, but training had 1." in notes
    assert "Row 4 has no inputs at all" in notes
    assert not predict(FRAME).err


def load_model(cli, write, tmp_path, cell):
    rows = "".join(f"{cell(i)},{i * 0.1 + i % 3}\n" for i in range(2, 98))
    cli("train", write("load,y\n" + rows), "--epochs", 2, "--out", tmp_path / "m.npz")
    return nngui.load(tmp_path / "m.npz")


def test_a_percentage_is_the_fraction_that_a_spreadsheet_stored(cli, write, tmp_path):
    model = load_model(cli, write, tmp_path, lambda i: i / 100)
    assert model.predict([["50%"]]) == model.predict([[0.5]])


def test_fractions_where_training_had_percentages_are_pointed_out(cli, write, tmp_path):
    model = load_model(cli, write, tmp_path, lambda i: f"{i}%")
    assert model.predict([["50%"]]) == model.predict([[50]])
    with pytest.warns(UserWarning, match="if 0.5 means 50%"):
        model.predict([[0.5]])


def test_a_date_identifies_rows_that_nothing_else_does(cli, write, tmp_path):
    data = write(FRAME.drop(columns="id").to_csv(index=False))
    said = cli("train", data, "--epochs", 1, "--out", tmp_path / "m.npz").out
    assert "Ignored: “day”" in said
    assert f"same answer would score {FRAME['class'].value_counts().max() // 5 / 12:.1%}" in said
    assert cli("predict", tmp_path / "m.npz", data).out.startswith("day,prediction,")
