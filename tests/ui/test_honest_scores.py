"""Doubts, wild values and predictions, in the window."""

import numpy as np
import pandas as pd
from hypothesis import given, settings

from tests.data.test_as_written import towns
from tests.data.test_wild_values import flats
from tests.messy_tables import messy_tables, train_on


def choose_on_card(user, column, caption):
    data = user.pages.data
    user.pages.reveal(data)
    data.header.sectionClicked.emit([each.name for each in data.header.profiles].index(column))
    next(each for each in data.column_menu.actions() if each.text().startswith(caption)).trigger()
    data.column_menu.close()
    user.settle()


def test_doubts_stay_beside_the_score_until_they_are_settled(user, write):
    frame = flats().assign(deposit=lambda each: 3 * each.rent)[["deposit", "area", "age", "rent"]]
    user.open(write(frame.to_csv(index=False)))
    user.train(epochs=3)
    user.pages.reveal(results := user.pages.results)
    user.settle()
    assert "“deposit” alone gives" in results.doubts.text.text()
    user.click("Keep this target")
    user.settle()
    assert (user.snapshot.epoch, "guess" in results.doubts.text.text()) == (3, False)
    choose_on_card(user, "deposit", "Ignored")
    user.pages.reveal(results)
    user.settle()
    assert not results.doubts.isVisible()


def test_a_columns_card_makes_it_all_real_or_the_group(user, write):
    frame = flats().assign(street=np.array(list("abcdefghij")).repeat(50))
    frame.loc[7, "area"] = 88000
    user.open(write(frame.to_csv(index=False)), target="rent")
    assert len(user.snapshot.dataset.training) + len(user.snapshot.dataset.validation) == 499
    choose_on_card(user, "area", "All real")
    choose_on_card(user, "street", "Rows that share")
    dataset = user.snapshot.dataset
    assert (len(dataset.training), len(set(dataset.validation.rows // 50))) == (400, 2)


def test_the_data_tab_shows_the_encoding_and_takes_another(user, write):
    user.open(write(towns("Gdańsk", "Łódź", "miasto").encode("cp1250")))
    user.pages.reveal(user.pages.data)
    field = user.pages.data.findChild(object, "encoding")
    assert (field.isVisible(), field.currentText()) == (True, "auto: cp1252")
    user.pick(field, "cp1250")
    assert user.snapshot.dataset.classes == ("Gdańsk", "Łódź")


@settings(max_examples=6)
@given(table=messy_tables())
def test_the_window_predicts_as_the_command_line_does(table, user, cli, tmp_path):
    model, new, saved = (tmp_path / name for name in ("m.npz", "new.csv", "out.csv"))
    train_on(table, cli, tmp_path / "table.csv", model)
    new.write_bytes(table.file(clutter=True))
    saved.unlink(missing_ok=True)
    user.open("iris")
    user.open(model)
    user.will_choose(new, saved)
    user.trigger("predict")
    user.until(saved.exists)
    user.settle()
    cli("predict", model, new, "--out", printed := tmp_path / "printed.csv")
    assert pd.read_csv(saved).equals(pd.read_csv(printed))
