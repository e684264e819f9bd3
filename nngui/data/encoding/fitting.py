"""Fitting an encoding to the training rows, and to no others."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nngui.data import dates
from nngui.data.column import Array, spread_rows, take_rows
from nngui.data.derived import DERIVED, with_derived
from nngui.data.encoding.doubtful_cells import only_order
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.fields import Field, compress
from nngui.data.encoding.log_scale import input_knee, target_knee
from nngui.data.parallel import map_on_cores
from nngui.data.schema.far_values import far_off
from nngui.data.schema.kinds import Profile
from nngui.data.schema.roles import Schema
from nngui.data.schema.split import Split
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import InputError

MAX_LEVELS = 100


def fit_encoding(table: Table, schema: Schema, split: Split, settings: DataSettings) -> Encoding:
    rows = split.training
    fields = [field for each in schema.inputs for field in _fields(each, rows, settings.dates)]
    may_compress = settings.scale == "auto" and not schema.picture and not settings.derived
    knees = {
        each: target_knee(each, schema.inputs, rows) if may_compress else 0.0
        for each in (schema.targets if schema.task == "regression" else ())
    }
    amounts = [
        compress(each.numbers, knee) if knee else each.numbers for each, knee in knees.items()
    ]

    def fit(field: Field) -> tuple[Field, Array, Array]:
        values = field.read(table[field.column])
        if field.kind == "number" and may_compress:
            field = replace(field, knee=input_knee(values, amounts, rows))
        return _fit(field, take_rows(values, rows))

    fitted = map_on_cores(fit, fields, len(rows) * len(fields))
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
        spans = [end for each in inputs for end in each.span]
        low, high = min(spans), max(spans)
        offset[:], scale[:] = low, (high - low) or 1

    classes: tuple[str, ...] = ()
    if schema.task == "classification":
        classes = _classes(schema, np.concatenate([rows, split.validation, split.test]))
        targets = tuple(Field(each.name, "category") for each in schema.targets)
        outputs = len(classes) if len(classes) > 2 else 1
        output_offset, output_scale = np.zeros(outputs), np.ones(outputs)
    else:
        targets = tuple(
            replace(_number_field(each), span=each.extremes, knee=knee)
            for each, knee in knees.items()
        )
        moments = [
            _mean_and_deviation(y[rows], each.name) for each, y in zip(knees, amounts, strict=True)
        ]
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
        text_encoding=table.read_as.get("encoding"),
        separator=table.read_as.get("separator"),
        decimal=_common_mark(inputs),
        picture=schema.picture,
        derived=derived,
        spacers=table.spacers,
        label_type=_label_type(classes),
    )


def _classes(schema: Schema, used: Array) -> tuple[str, ...]:
    """Every label, even if its rows are not `used`, but for a missing code or a wild number."""
    if len(schema.targets) > 1:
        return tuple(each.name for each in schema.targets)
    (target,) = schema.targets
    labels = target.column.labels
    present, in_use = (
        np.flatnonzero(np.bincount(each))
        for each in (np.delete(labels.index, target.absent), labels.index[used])
    )
    if target.kind == "number" and len(unused := np.setdiff1d(present, in_use)):
        wild = np.intersect1d(unused, labels.index[far_off(target.numbers)])
        present = np.setdiff1d(present, wild)
    if len(present) < 2:
        raise InputError(f"“{target.name}” has only one class, so there is nothing to learn.")
    return tuple(labels.names[i] for i in present)


def _label_type(classes: tuple[str, ...]) -> str:
    """The type that writes every class as the file did. 007 is text, since 7 is not the same."""
    if {name.lower() for name in classes} == {"false", "true"}:
        return "bool"
    forms = {"int": r"0|-?[1-9]\d{0,17}", "float": r"-?(0|[1-9]\d{0,14})(\.\d+)?"}
    fitting = (name for name, form in forms.items() if all(re.fullmatch(form, c) for c in classes))
    return next(fitting, "text") if classes else "text"


def _common_mark(fields: Sequence[Field]) -> str:
    """The decimal mark of all the columns of numbers, if they have the same."""
    marks = {each.notation.decimal for each in fields if each.kind == "number"}
    return marks.pop() if len(marks) == 1 else ""


def _number_field(profile: Profile) -> Field:
    percent = bool(profile.column.texts and profile.column.percentages.any())
    return Field(
        profile.name, notation=profile.notation, missing_code=profile.missing_code, percent=percent
    )


def _fields(profile: Profile, rows: Array, date_order: str | None) -> list[Field]:
    column = profile.column
    if profile.kind == "number":
        return [_number_field(profile)]
    if profile.kind == "date":
        order, epoch = date_order or only_order(column), dates.epoch_of(column.values)
        hours = dates.date_part(dates.read_dates(column, order, epoch), "hour")
        parts = [] if dates.is_time_of_day(column) else ["weekday", "month"]
        parts += ["hour"] if not parts or hours.max() > 0 else []
        dated = Field(column.name, date_order=order, epoch=epoch)
        return [replace(dated, kind=part, levels=dates.DATE_PARTS[part]) for part in parts]
    names = column.labels.names
    counts = np.bincount(column.labels.index[rows] + 1, minlength=len(names) + 1)[1:]
    commonest = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVELS])
    levels = tuple(names[i] for i in commonest if counts[i])
    return [Field(column.name, "category", levels or names[:1] or ("",))]


def _fit(field: Field, values: Array) -> tuple[Field, Array, Array]:
    """The field with its fill values, and the offset and scale of its units."""
    if field.kind != "number":
        counts = np.bincount(values + 1, minlength=len(field.levels) + 1)[1:]
        shares = tuple((counts / max(1, counts.sum())).tolist())
        return replace(field, fill=shares), np.zeros(len(shares)), np.ones(len(shares))
    known = values[~gaps] if (gaps := np.isnan(values)).any() else values
    known = known if len(known) else np.zeros(1)
    scaled = compress(known, field.knee) if field.knee else known
    mean, deviation = _mean_and_deviation(scaled, field.column)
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
