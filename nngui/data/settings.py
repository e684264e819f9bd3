"""The settings that decide how a file is read, and how its columns are used."""

from dataclasses import dataclass

from nngui.data.derived import DERIVED
from nngui.settings import Invalidates, Settings, setting

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "spaces": " "}

# The text encodings that are tried, and offered. Any other that Python knows can be named.
ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254"),
    *("cp932", "gb18030", "cp949", "big5"),
)
NO_GROUP = ""


@dataclass(frozen=True)
class ReadSettings(Settings):
    """From a file, or a sample's name, to a table."""

    encoding: str | None = setting(
        None,
        "Encoding",
        "How a text file stores its letters. Choose another if names look garbled: cp1250 is "
        "Central European, cp1251 Cyrillic, cp1252 Western, cp1253 Greek and cp1254 Turkish.",
        invalidates=Invalidates.TABLE,
    )
    separator: str | None = setting(
        None,
        "Separator",
        "What stands between the cells of a text file.",
        choices=SEPARATORS,
        invalidates=Invalidates.TABLE,
        compared=False,
    )
    header: int | None = setting(
        None,
        "Header row",
        "The row that holds the column names, counting from 1.",
        type=int,
        high=1000,
        words={"none": 0},
        offers=(1, 2, 3),
        invalidates=Invalidates.TABLE,
        compared=False,
    )
    decimal: str | None = setting(
        None,
        "Decimal mark",
        "Whether one and a half is written 1.5 or 1,5. The other mark then groups thousands.",
        choices=("point", "comma"),
        invalidates=Invalidates.TABLE,
        compared=False,
    )
    sheet: str | None = setting(
        None,
        "Sheet",
        "The sheet of a workbook: a name or a number.",
        invalidates=Invalidates.TABLE,
    )
    x: str | None = setting(
        None,
        "Inputs",
        "The variable of a .mat or .npz that holds the inputs.",
        invalidates=Invalidates.TABLE,
    )
    y: str | None = setting(
        None,
        "Targets",
        "The variable of a .mat or .npz with the targets.",
        invalidates=Invalidates.TABLE,
    )
    size: int = setting(
        500,
        "Points",
        "How many points a generated sample has. With few, a network can learn them by heart.",
        type=int,
        low=10,
        high=1_000_000,
        offers=(50, 100, 200, 500, 1000, 5000),
        invalidates=Invalidates.TABLE,
        inherited=True,
    )
    noise: float = setting(
        0.1,
        "Noise",
        "How far a generated sample's points stray from the pattern.",
        type=float,
        high=1,
        offers=(0, 0.1, 0.2, 0.3, 0.5, 1),
        invalidates=Invalidates.TABLE,
        inherited=True,
    )


@dataclass(frozen=True)
class DataSettings(Settings):
    """From a table to training and validation rows."""

    target: tuple[str, ...] = setting(
        (),
        "Target",
        "The column to predict: a name or a number from 1.",
        many=True,
        invalidates=Invalidates.COLUMNS,
        about_columns=True,
    )
    ignore: tuple[str, ...] = setting(
        (),
        "Ignore",
        "A column to leave out.",
        many=True,
        invalidates=Invalidates.COLUMNS,
        about_columns=True,
    )
    use: tuple[str, ...] = setting(
        (),
        "Use",
        "A column to feed in although it would be ignored. A date gives its weekday and month.",
        many=True,
        invalidates=Invalidates.COLUMNS,
        about_columns=True,
    )
    kind: tuple[str, ...] = setting(
        (),
        "Kind",
        "COLUMN=number, category, text or date, to overrule the guess.",
        many=True,
        invalidates=Invalidates.COLUMNS,
        about_columns=True,
    )
    derived: tuple[str, ...] = setting(
        (),
        "Derived inputs",
        "For data with two inputs: feed in their squares, product or sines too. The right one lets "
        "a network with no hidden layer draw a curve.",
        choices=DERIVED,
        many=True,
        words={"none": ()},
        invalidates=Invalidates.COLUMNS,
        about_columns=True,
    )
    task: str | None = setting(
        None,
        "Task",
        "Classification predicts one of several classes; regression predicts numbers.",
        choices=("classification", "regression"),
        invalidates=Invalidates.COLUMNS,
        about_columns=True,
    )
    scale: str = setting(
        "auto",
        "Scaling",
        "Gradient descent works best on inputs of about the same size. auto shifts and scales "
        "them, going by the training rows alone; none feeds the numbers as they are.",
        choices=("auto", "none"),
        invalidates=Invalidates.COLUMNS,
        inherited=True,
    )
    validation: float = setting(
        0.2,
        "Validation",
        "The share of rows kept out of training, to show how the network does on new data.",
        type=float,
        high=0.9,
        offers=(0, 0.1, 0.2, 0.3, 0.5),
        invalidates=Invalidates.ROWS,
    )
    split: str = setting(
        "auto",
        "Split",
        "Which rows are held out. auto keeps a split that the file brings, takes the latest rows "
        "when they follow time, and otherwise shuffles, keeping the classes in proportion.",
        choices=("auto", "shuffled", "latest"),
        invalidates=Invalidates.ROWS,
    )
    group: str | None = setting(
        None,
        "Group",
        "Rows that share this column's value, such as a patient's, stay on one side of the split. "
        "auto looks for such a column, and for near copies.",
        words={"none": NO_GROUP},
        invalidates=Invalidates.ROWS,
        about_columns=True,
    )
    split_seed: int = setting(
        0,
        "Split seed",
        "Picks the shuffled split. It is apart from the seed of the weights, so that runs are "
        "scored on the same rows.",
        type=int,
        high=2**32 - 1,
        invalidates=Invalidates.ROWS,
    )
    training_rows: int | None = setting(
        None,
        "Training rows",
        "Train on only this many rows, to see what more data is worth.",
        type=int,
        low=1,
        high=10**9,
        words={"all": None},
        offers=(20, 100, 1000, 10000),
        invalidates=Invalidates.ROWS,
        swept=True,
    )
    dates: str | None = setting(
        None,
        "Dates",
        "Whether 01/02/2024 starts with the day or the month.",
        choices=("day-first", "month-first"),
        invalidates=Invalidates.ROWS,
        compared=False,
    )
    missing_codes: str = setting(
        "auto",
        "Missing codes",
        "auto reads a repeated, far-off number such as -999 as missing, and leaves out the row of "
        "a lone wild value; none takes every number as written.",
        choices=("auto", "none"),
        invalidates=Invalidates.COLUMNS,
        about_columns=True,
    )
    real: tuple[str, ...] = setting(
        (),
        "Real",
        "A column whose every number is real, however far off.",
        many=True,
        invalidates=Invalidates.ROWS,
        about_columns=True,
    )
