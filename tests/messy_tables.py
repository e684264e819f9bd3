"""Generated tables, written as people write them, for the tests that a row gets one answer."""

import csv
import io
from dataclasses import dataclass

import numpy as np
import pandas as pd
from hypothesis import strategies as st

ROWS = 40
HEADER = ["id", "amount", "weight", "zone", "member", "date", "label"]


def grouped(marks):
    return lambda number: f"{number:,.2f}".translate(str.maketrans(",.", marks))


AMOUNTS = [
    str,
    grouped(",."),
    grouped(".,"),
    grouped("’."),
    lambda number: f"{round(number):,}",
    lambda number: f"¥{number:.0f}",
    lambda number: f"({-number:,.2f})" if number < 0 else f"{number:,.2f}",
    lambda number: f"{number:.0f}".translate({48 + i: 0xFF10 + i for i in range(10)}),
    lambda number: ">4000" if number > 4000 else f"{number:.1f}",
]
DATES = [
    lambda day: f"{day:%Y-%m-%d}",
    lambda day: f"{day:%d/%m/%Y}",
    lambda day: f"{day:%m/%d/%y %H:%M}",
    lambda day: f"{day:%d %b %Y}",
    lambda day: str((day - pd.Timestamp("1899-12-30")).days),
    lambda day: str(int(day.timestamp())),
]


@dataclass
class Messy:
    rows: list
    separator: str
    encoding: str
    above: str
    below: bool

    def file(self, rows=None, clutter=False):
        """Some rows under the header, perhaps with a title, units and an empty row."""
        text = io.StringIO(self.above if clutter else "")
        text.seek(0, io.SEEK_END)
        units = [["-", "EUR", "kg", "-", "-", "-", "-"]] * (clutter and self.below)
        rows = self.rows if rows is None else rows
        body = [*rows[:3], *[[""] * 7] * clutter, *rows[3:]]
        csv.writer(text, delimiter=self.separator).writerows([HEADER, *units, *body])
        return text.getvalue().encode(self.encoding)

    def frame(self):
        return pd.DataFrame(self.rows, columns=HEADER)


@st.composite
def messy_tables(draw):
    def one_of(*options):
        return draw(st.sampled_from(options))

    rng = np.random.default_rng(draw(st.integers(0, 999)))
    amount, date, gap = one_of(*AMOUNTS), one_of(*DATES), one_of("", "?", "n/a", "-999")
    unit, zones = (
        one_of("", " kg", "%"),
        one_of(["NA", "EU", "AS"], ["None", "Köln", "3+"], ["01", "02", "x"]),
    )
    truths, labels = one_of(["True", "False"], ["1", "0"]), one_of(["0", "1"], ["=a", "b", "c"])
    days = pd.date_range("2023-01-01", periods=ROWS, freq="9D")
    rows = [
        [
            f"{i:03}",
            amount(round(rng.uniform(-3000, 6000), 2)),
            gap if i % 9 == 4 else f"{rng.integers(40, 99)}{unit}",
            zones[i % 3],
            truths[rng.integers(2)],
            date(days[i]),
            labels[rng.integers(len(labels))],
        ]
        for i in range(ROWS)
    ]
    encoding = one_of("utf-8", "utf-8-sig", "utf-16")
    return Messy(
        rows, one_of(",", ";", "\t"), encoding, one_of("", "Orders\n\n"), draw(st.booleans())
    )


TRAINING = ("--use", "date", "--epochs", 2, "--hidden", 6)


def train_on(table, cli, path, *outputs):
    """Where nngui asks about the decimal mark, it is told, once."""
    path.write_bytes(table.file())
    asked = "--decimal" in cli("inspect", path).err
    for out in outputs:
        result = cli("train", path, *TRAINING, *["--decimal", "point"] * asked, "--out", out)
        assert result.status == 0, result.err
