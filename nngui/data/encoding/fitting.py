"""Fitting an encoding to the training rows, and to no others."""

from dataclasses import replace

import numpy as np

from nngui.data import dates
from nngui.data.column import Array
from nngui.data.derived import DERIVED, with_derived
from nngui.data.encoding.encoding import Encoding, Field
from nngui.data.parallel import map_on_cores
from nngui.data.schema.kinds import Profile, spread_rows
from nngui.data.schema.roles import Schema
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import InputError

MAX_LEVELS = 100


def fit_encoding(table: Table, schema: Schema, rows: Array, settings: DataSettings) -> Encoding:
    fields = [field for each in schema.inputs for field in _fields(each, rows, settings.dates)]
    fitted = map_on_cores(
        lambda field: _fit(field, field.read(table[field.column])[rows]),
        fields,
        len(rows) * len(fields),
    )
    inputs = tuple(field for field, _, _ in fitted)
    offset = np.concatenate([mean for _, mean, _ in fitted])
    scale = np.concatenate([deviation for _, _, deviation in fitted])
    derived = tuple(name for name in DERIVED if name in settings.derived)
    if derived:
        if [each.kind for each in inputs] != ["number", "number"]:
            raise InputError("Derived inputs need exactly two inputs, both numbers.")
        plain = np.vstack(
            [each.expand(each.read(table[each.column])[rows]) for each in inputs], dtype=float
        )
        offset, scale = np.array(
            [_mean_and_deviation(each, "a derived input") for each in with_derived(derived, plain)]
        ).T
    if schema.picture:
        # One scale for all pixels. Each by itself would blow up a corner that is nearly blank.
        low = min(float(np.fmin.reduce(each.numbers[rows])) for each in schema.inputs)
        high = max(float(np.fmax.reduce(each.numbers[rows])) for each in schema.inputs)
        offset[:], scale[:] = low, (high - low) or 1

    targets = tuple(map(_number_field, schema.targets))
    classes: tuple[str, ...] = ()
    if schema.task == "classification":
        label = schema.targets[0]
        names = label.column.labels.names
        classes = tuple(
            names[i] for i in np.unique(np.delete(label.column.labels.index, label.absent))
        )
        targets = (Field(label.name, "category"),)
        outputs = len(classes) if len(classes) > 2 else 1
        output_offset, output_scale = np.zeros(outputs), np.ones(outputs)
    else:
        moments = [_mean_and_deviation(each.numbers[rows], each.name) for each in schema.targets]
        output_offset, output_scale = np.array(moments).T
    if settings.scale == "none":
        offset[:], scale[:], output_offset[:], output_scale[:] = 0, 1, 0, 1

    return Encoding(
        inputs,
        offset,
        scale,
        targets,
        output_offset,
        output_scale,
        classes,
        columns=table.names,
        named=table.named,
        identifiers=schema.identifiers,
        separator=table.read_as.get("separator"),
        decimal=table.read_as.get("decimal"),
        picture=schema.picture,
        derived=derived,
        spacers=table.spacers,
    )


def _number_field(profile: Profile) -> Field:
    percent = bool(profile.column.texts and profile.column.percentages.any())
    return Field(
        profile.name, missing_code=profile.missing_code, unit=profile.unit, percent=percent
    )


def _fields(profile: Profile, rows: Array, date_order: str | None) -> list[Field]:
    column = profile.column
    if profile.kind == "number":
        return [_number_field(profile)]
    if profile.kind == "date":
        order = date_order or _only_order(profile)
        hours = dates.date_part(dates.read_dates(column, order), "hour")
        parts = [] if dates.is_time_of_day(column) else ["weekday", "month"]
        parts += ["hour"] if not parts or hours.max() > 0 else []
        return [Field(column.name, part, dates.PARTS[part], date_order=order) for part in parts]
    names = column.labels.names
    counts = np.bincount(column.labels.index[rows] + 1, minlength=len(names) + 1)[1:]
    commonest = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVELS])
    levels = tuple(names[i] for i in commonest if counts[i])
    return [Field(column.name, "category", levels or names[:1] or ("",))]


def _only_order(profile: Profile) -> str:
    possible = dates.orders(profile.column)
    if len(possible) > 1:
        raise InputError(
            f"Dates such as {profile.column.texts[0]} in “{profile.name}” could start with the day "
            "or with the month.",
            "Say which (--dates day-first or --dates month-first).",
            {order.replace("-", " ").capitalize(): {"dates": order} for order in possible},
        )
    return possible[0]


def _fit(field: Field, values: Array) -> tuple[Field, Array, Array]:
    """The field with its fill values, and the offset and scale of its units."""
    if field.kind != "number":
        counts = np.bincount(values + 1, minlength=len(field.levels) + 1)[1:]
        shares = tuple((counts / max(1, counts.sum())).tolist())
        return replace(field, fill=shares), np.zeros(len(shares)), np.ones(len(shares))
    known = values[~gaps] if (gaps := np.isnan(values)).any() else values
    known = known if len(known) else np.zeros(1)
    mean, deviation = _mean_and_deviation(known, field.column)
    median = float(np.median(known[spread_rows(len(known), 10_000)]))
    span = (float(known.min()), float(known.max()))
    return replace(field, fill=(median,), span=span), np.array([mean]), np.array([deviation])


def _mean_and_deviation(values: Array, name: str) -> tuple[float, float]:
    """A constant column keeps the scale 1: its deviation is zero, or mere rounding."""
    if max(float(values.max()), -float(values.min())) > 1e100:
        raise InputError(f"“{name}” holds numbers beyond 1e100, which are too large to work with.")
    mean = float(values.mean(dtype=np.float64))
    centred = np.subtract(values, mean, dtype=np.float64)
    deviation = float(np.sqrt(np.einsum("i,i", centred, centred) / len(values)))
    return mean, deviation if deviation > 1e-14 * abs(mean) else 1.0
