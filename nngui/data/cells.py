"""What the text in one cell means: a number, a label, or nothing.

This is the only place where a cell becomes a number, for the app and for the exported script. No
reading here looks at another cell, so a row means the same alone as among many.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

MISSING_LABELS = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "<null>", "\\n"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}
)
# These mean "no number", but among categories they can be one: None, Mild, Severe.
MISSING_NUMBERS = MISSING_LABELS | {"none", "nil", "missing", "-", "--", "–", "—", ".", ".."}

_TRUTHS = dict.fromkeys(("1", "true", "yes", "y", "wahr", "vrai"), True)
_TRUTHS |= dict.fromkeys(("0", "false", "no", "n", "falsch", "faux"), False)
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_MONEY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺]|USD|EUR|GBP|JPY|INR|CHF|CAD|AUD|CNY|SEK|NOK|DKK|PLN"

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\ufeff]")
_CURRENCY = re.compile(rf"^([-+(]?) ?({_MONEY}) ?| ?({_MONEY})(?=\)?$)")
_PERCENT = re.compile(r" ?%(?=\)?$)")
_MEASUREMENT = re.compile(r"([-+]?[.,]?\d[\d.,]*) ?((?:[^\W\d_]|[°/]){1,10}[23²³]?)")
_PLURAL = re.compile(r"(?<=[a-z]{3})s$")  # days, but not ms
_LIMIT = re.compile(r"\s*([<>]=?|[≤≥~≈＜＞])\s*")
_DURATION = re.compile(r"\s*(?:(\d+) days?,? )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)\s*")
_DIGIT_PATTERN = str.maketrans("23456789", "1" * 8)
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SPACED = re.compile(r"[-+]?\d{1,3}([ '’]\d{3})+([.,]\d+)?")
_GROUPED = {
    "point": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"),
    "comma": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def tidy(text: str) -> str:
    """The text without stray spaces and invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING_NUMBERS


# Numbers


@dataclass(frozen=True)
class Notation:
    """How one column writes its numbers. It is settled on the training file, and then stored."""

    decimal: str = ""
    """point or comma, if anything showed which. It settles only what could be read both ways."""
    unit: str = ""
    """What may go with a number, such as kg or $. A cell in any other unit holds no number."""
    plain: bool = False
    """Limits such as >15 and durations such as 1:30:00 hold no number either."""


def to_number(text: str, notation: Notation) -> float:
    """The number in a cell, or NaN."""
    if notation.decimal != "comma" and _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    found = readings(text, notation)
    return found.get(notation.decimal, next(iter(found.values()), math.nan))


def readings(text: str, notation: Notation = Notation(plain=True)) -> dict[str, float]:
    """The number that `text` stands for under each decimal mark that makes sense of it."""
    if not notation.plain:
        if duration := _DURATION.fullmatch(text):
            days, hours, minutes, seconds = (float(each or 0) for each in duration.groups())
            return {"point": 86_400 * days + 3600 * hours + 60 * minutes + seconds}
        text = without_limit(text)
    digits, unit = split_unit(text)
    any_currency = not notation.unit and is_currency(unit)
    if unit and unit != _SIGNS.get(notation.unit, notation.unit) and not any_currency:
        return {}
    return _digit_readings(_PERCENT.sub("", digits))


def _digit_readings(text: str) -> dict[str, float]:
    if text.startswith("(") and text.endswith(")"):  # An accountant's minus sign.
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    if _SPACED.fullmatch(text):
        text = re.sub("[ '’]", "", text)
    found = {}
    for name, mark, group in (("point", ".", ","), ("comma", ",", ".")):
        digits = text.replace(group, "") if _GROUPED[name].fullmatch(text) else text
        if group not in digits and _PLAIN_NUMBER.fullmatch(digits := digits.replace(mark, ".")):
            found[name] = float(digits)
    return found


def without_limit(text: str) -> str:
    """An instrument's `>15` is best taken as 15: the last value that it could tell."""
    limit = _LIMIT.match(text)
    return text[limit.end() :] if limit else text


def split_unit(text: str) -> tuple[str, str]:
    """The digits, in ASCII, and their currency or their unit in the singular, if they have one."""
    written = tidy(text).replace("−", "-")
    text = tidy(unicodedata.normalize("NFKC", written))
    if money := _CURRENCY.search(text):
        digits, unit = _CURRENCY.sub(r"\1", text), money[2] or money[3]
    elif measured := _MEASUREMENT.fullmatch(written):
        digits, unit = measured[1], _PLURAL.sub("", measured[2])
    else:
        return text, ""
    return (digits, _SIGNS.get(unit, unit)) if _digit_readings(digits) else (text, "")


def is_currency(unit: str) -> bool:
    return re.fullmatch(_MONEY, unit) is not None


def is_number(text: str) -> bool:
    """Whether the cell is a number by itself, with at most a currency or a percent sign."""
    return bool(_PLAIN_NUMBER.fullmatch(text) or readings(text))


def decimal_shown(texts: Iterable[str], least: int = 1) -> str:
    """The decimal mark that the cells which can be read only one way vote for, if `least` do."""
    # Only the pattern of digits and marks matters, and there are few of those.
    marked = (text for text in texts if "," in text or "." in text)
    votes: Counter[str] = Counter()
    for pattern, count in Counter(text.translate(_DIGIT_PATTERN) for text in marked).items():
        if len(found := readings(split_unit(without_limit(pattern))[0])) == 1:
            votes[next(iter(found))] += count
    return next((mark for mark, count in votes.most_common(1) if count >= least), "")


def number_text(number: float) -> str:
    """The shortest text for a number: 3 rather than 3.0, and nothing for NaN."""
    if number != number:
        return ""
    return str(number).removesuffix(".0")


# Labels and names


def label_key(text: str) -> str:
    """What two spellings of one label have in common: `Yes`, ` yes` and `YES.`, or 1 and 1.0."""
    key = tidy(unicodedata.normalize("NFKC", text)).casefold()
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d+)?", key):
        return number_text(float(key.replace(",", ".")) + 0.0)
    return key.removesuffix(".") or key


def truth(text: str) -> bool | None:
    """True for `TRUE`, `yes` and 1, False for their opposites, and None for anything else."""
    return _TRUTHS.get(label_key(text))


def level_finder(levels: Sequence[str]) -> Callable[[str], int]:
    """A function that gives a cell's position in `levels`, or -1.

    It tries ever looser spellings, but none that would make two of the levels one.
    """
    spellings: list[Callable[[str], object]] = [str, tidy, label_key]
    if None not in map(truth, levels):
        spellings.append(truth)
    indexes = []
    for spell in spellings:
        keys = [spell(level) for level in levels]
        counts = Counter(keys)
        indexes.append({key: i for i, key in enumerate(keys) if counts[key] == 1 and key != ""})

    def find(text: str) -> int:
        for spell, index in zip(spellings, indexes, strict=True):
            if (key := spell(text)) in index:
                return index[key]
        return -1

    return find


def name_key(name: str) -> str:
    """What two spellings of one column name have in common: `Body mass` and `body_mass`."""
    return re.sub(r"[\s_.-]+", "", label_key(name))


def name_words(name: str) -> str:
    """`SalePrice` and `sale_price` both become `sale price`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.sub(r"[_.-]", " ", spaced).lower().split())
