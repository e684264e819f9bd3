"""An encoding as JSON and a few arrays, and back. The exported script holds this very code.

The keys here are a file format. They stay as they are when a field in the code is renamed.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nngui.core.arrays import Array
from nngui.data.cells import Notation
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.fields import Field
from nngui.data.table import Picture

Json = dict[str, Any]


def pack_encoding(encoding: Encoding) -> tuple[dict[str, Array], Json]:
    """The parts of an encoding that are stored as arrays, and the rest."""
    arrays = {
        "input_offset": encoding.input_offset,
        "input_scale": encoding.input_scale,
        "output_offset": encoding.output_offset,
        "output_scale": encoding.output_scale,
        "classes": np.array(encoding.classes, str),
    }
    return arrays, {
        "inputs": list(map(_pack_field, encoding.inputs)),
        "targets": list(map(_pack_field, encoding.targets)),
        "aliases": dict(encoding.aliases),
        "columns": encoding.columns,
        "named": encoding.named,
        "identifiers": encoding.identifiers,
        "text_encoding": encoding.text_encoding,
        "separator": encoding.separator,
        "decimal": encoding.decimal,
        "picture": pack_picture(encoding.picture),
        "derived": encoding.derived,
        "spacers": encoding.spacers,
        "label_type": encoding.label_type,
    }


def unpack_encoding(arrays: Mapping[str, Any], packed: Json) -> Encoding:
    """Where format 1 lacks a key, the value is the one that gives the answers that it gave."""
    decimal = packed["decimal"] or ""
    return Encoding(
        inputs=tuple(_unpack_field(each, decimal) for each in packed["inputs"]),
        input_offset=np.array(arrays["input_offset"], np.float64),
        input_scale=np.array(arrays["input_scale"], np.float64),
        targets=tuple(_unpack_field(each, decimal) for each in packed["targets"]),
        output_offset=np.array(arrays["output_offset"], np.float64),
        output_scale=np.array(arrays["output_scale"], np.float64),
        classes=tuple(map(str, arrays["classes"])),
        aliases=packed["aliases"],
        columns=tuple(packed["columns"]),
        named=packed["named"],
        identifiers=tuple(packed["identifiers"]),
        text_encoding=packed.get("text_encoding"),
        separator=packed["separator"],
        decimal=decimal,
        picture=unpack_picture(packed["picture"]),
        derived=tuple(packed.get("derived", ())),
        spacers=tuple(packed.get("spacers", ())),
        label_type=packed.get("label_type", "text"),
    )


def _pack_field(field: Field) -> Json:
    return {
        "column": field.column,
        "kind": field.kind,
        "levels": field.levels,
        "fill": field.fill,
        "decimal": field.notation.decimal,
        "unit": field.notation.unit,
        "plain": field.notation.plain,
        "missing_code": field.missing_code,
        "date_order": field.date_order,
        "epoch": field.epoch,
        "span": field.span,
        "percent": field.percent,
        "knee": field.knee,
    }


def _unpack_field(packed: Json, decimal: str) -> Field:
    return Field(
        column=packed["column"],
        kind=packed["kind"],
        levels=tuple(packed["levels"]),
        fill=tuple(packed["fill"]),
        notation=Notation(
            decimal=packed.get("decimal", decimal),
            unit=packed.get("unit", ""),
            plain=packed.get("plain", True),
        ),
        missing_code=packed["missing_code"],
        date_order=packed["date_order"],
        epoch=packed.get("epoch", ""),
        span=tuple(packed.get("span", ())),
        percent=packed.get("percent", False),
        knee=packed.get("knee", 0.0),
    )


def pack_picture(picture: Picture | None) -> Json | None:
    if picture is None:
        return None
    return {"height": picture.height, "width": picture.width, "by_column": picture.by_column}


def unpack_picture(packed: Json | None) -> Picture | None:
    if not packed:
        return None
    return Picture(height=packed["height"], width=packed["width"], by_column=packed["by_column"])
