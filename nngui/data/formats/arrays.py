"""Data in .mat, .npz and .npy files: which variable is which, and which way round."""

import re
from dataclasses import replace

import numpy as np

from nngui.data.column import Array, Column
from nngui.data.formats.source import Request
from nngui.data.formats.variables import is_mat, is_npy, is_npz, read_variables
from nngui.data.limits import check_shape
from nngui.data.table import TEST, TRAINING, VALIDATION, Picture, Table, table_of
from nngui.errors import InputError, listed

_PARTS = {
    TRAINING: re.compile(r"train(ing)?"),
    VALIDATION: re.compile(r"valid(ation)?|val(?!ue)|cv$|dev(?![a-z])"),
    TEST: re.compile(r"test(ing)?"),
}
_INPUTS = re.compile(r"x|data|inputs?|fea(tures?)?|images?")
_TARGETS = re.compile(r"y|t|labels?|targets?|gnd|outputs?|class")


def recognises(head: bytes) -> bool:
    return is_mat(head) or is_npz(head) or is_npy(head)


def read(request: Request) -> Table:
    name, settings = request.source.name, request.settings
    everything = read_variables(request.source)
    if "Theta1" in everything or "W1" in everything:
        raise InputError(
            f"{name} holds weights, not data.", "Give it with --weights, beside some data."
        )
    variables = {
        key: plain for key, value in everything.items() if (plain := _plain(value)).size > 1
    }
    if not variables:
        raise InputError(f"{name} holds no array of numbers.")
    for wanted in filter(None, (settings.x, settings.y)):
        if wanted not in variables:
            raise InputError(
                f"{name} has no array “{wanted}”.", f"It has {listed(list(variables), 12)}."
            )
    with request.source.open() as stream:
        matlab = is_mat(stream.read(128))

    x = settings.x or _guess_inputs(variables)
    y = settings.y or _guess_targets(variables, x)
    pairs = _with_siblings(variables, x, y)
    table = _table(
        name, [(variables[a], variables[b] if b else None) for a, b in pairs.values()], x, y, matlab
    )
    used = {key for pair in pairs.values() for key in pair}
    if len(pairs) > 1:
        counts = [
            len(_oriented(variables[a], variables[b] if b else None, matlab)[0])
            for a, b in pairs.values()
        ]
        table = replace(table, parts=np.repeat(list(pairs), counts))
    elif not settings.x and np.squeeze(variables[x]).ndim == 1:
        table, used = _with_other_vectors(table, variables, used)
    if unused := [f"“{key}”" for key in variables if key not in used]:
        table = table.noting(f"Arrays not used: {listed(unused)}.")
    options = tuple(variables)
    return replace(
        table, read_as={"x": x, "y": y}, options={"x": options, "y": options}, by_column=matlab
    )


def _plain(value: Array) -> Array:
    """MATLAB's cell arrays of text become text. Other nested things become nothing."""
    if value.dtype.names and not value.dtype.hasobject:
        return np.array(value.tolist(), object)
    if value.dtype == object and all(np.size(cell) <= 1 for cell in value.flat):
        cells = [np.ravel(cell).tolist()[0] if np.size(cell) else None for cell in value.flat]
        return np.array(cells, object).reshape(value.shape)
    if value.dtype.kind in "bS":
        return value.astype(np.uint8 if value.dtype.kind == "b" else str)
    return value if value.dtype.kind in "iufU" else np.empty(0)


def _role(name: str) -> tuple[str, int]:
    """`X_val` is the `x` of the validation part."""
    for part, pattern in _PARTS.items():
        if pattern.search(name.lower()):
            return re.sub(r"set|orig|_", "", pattern.sub("", name.lower())), part
    return name.lower().replace("_", ""), TRAINING


def _guess_inputs(variables: dict[str, Array]) -> str:
    def likelihood(name: str) -> tuple[bool, bool, bool, int]:
        base, part = _role(name)
        named = bool(_INPUTS.fullmatch(base))
        return part == TRAINING, named, not _TARGETS.fullmatch(base), variables[name].size

    return max(variables, key=likelihood)


def _guess_targets(variables: dict[str, Array], x: str) -> str | None:
    """An array of the same part, with a value for each example."""
    shape = np.squeeze(variables[x]).shape
    candidates = [
        name
        for name, value in variables.items()
        if name != x
        and _role(name)[1] == _role(x)[1]
        and not name.lower().endswith("names")
        and (_TARGETS.fullmatch(_role(name)[0]) or max(value.shape) in (shape[0], shape[-1]))
    ]
    return min(
        reversed(candidates),
        key=lambda name: (not _TARGETS.fullmatch(_role(name)[0]), variables[name].size),
        default=None,
    )


def _with_siblings(
    variables: dict[str, Array], x: str, y: str | None
) -> dict[int, tuple[str, str | None]]:
    """The inputs and targets of each part: X and y, Xval and yval, Xtest and ytest."""
    pairs = {TRAINING: (x, y)}
    by_role = {_role(name): name for name in variables}
    for part in (VALIDATION, TEST) if _role(x)[1] == TRAINING else ():
        inputs, targets = (by_role.get((_role(name or "")[0], part)) for name in (x, y))
        if inputs and (targets or not y):
            pairs[part] = inputs, targets if y else None
    return pairs


def _oriented(x: Array, y: Array | None, matlab: bool) -> tuple[Array, Array | None]:
    """With the examples along the first axis of each."""
    x = x[..., 0] if x.ndim == 4 and x.shape[-1] == 1 else x
    x = (
        x.reshape(-1, 1)
        if np.squeeze(x).ndim == 1 and y is not None and len(x) not in y.shape
        else x
    )
    x = x[:, None] if x.ndim == 1 else x
    stacked_last = x.ndim == 3 and matlab and x.shape[0] == x.shape[1] != x.shape[2]
    if y is None:
        return np.moveaxis(x, -1, 0) if stacked_last else x, None
    y = y.reshape(-1, 1) if np.squeeze(y).ndim == 1 else y.reshape(len(y), -1)
    options = [(a, b) for b in (y, y.T) for a in (x, np.moveaxis(x, -1, 0)) if len(a) == len(b) > 1]
    if not options:
        raise InputError(
            f"Inputs of the shape {x.shape} do not go with targets of the shape {y.shape}.",
            "Choose other arrays (--x and --y).",
        )
    # Where both ways fit, as for 2 × 300 inputs and targets, there are more examples than targets.
    return max(options, key=lambda option: len(option[0]))


def _table(
    name: str,
    parts: list[tuple[Array, Array | None]],
    x_name: str,
    y_name: str | None,
    matlab: bool,
) -> Table:
    xs, ys = zip(*(_oriented(x, y, matlab) for x, y in parts), strict=True)
    x = np.concatenate(xs) if len(xs) > 1 else xs[0]
    check_shape(name, len(x), x[0].size)
    columns = _columns(x_name, x) if y_name or x[0].size == 1 else table_of(x).columns
    targets: tuple[Column, ...] = ()
    if y_name:
        y = np.concatenate([each for each in ys if each is not None])
        one_hot = (
            y.shape[1] > 1
            and y.dtype.kind in "iuf"
            and np.isin(y, (0, 1)).all()
            and (y.sum(1) == 1).all()
        )
        if one_hot:
            targets = (Column(y_name, y.argmax(axis=1) + matlab, declared="category"),)
        else:
            targets = _columns(y_name, y)
    picture = Picture(*x.shape[1:]) if x.ndim == 3 else None
    names = tuple(each.name for each in targets)
    return Table(name, (*columns, *targets), named=False, targets=names, picture=picture)


def _columns(name: str, matrix: Array) -> tuple[Column, ...]:
    columns = table_of(matrix).columns
    if len(columns) == 1:
        return (replace(columns[0], name=name),)
    return tuple(replace(each, name=f"{name}({i})") for i, each in enumerate(columns, start=1))


def _with_other_vectors(
    table: Table, variables: dict[str, Array], used: set[str | None]
) -> tuple[Table, set[str | None]]:
    """Where each column was saved as an array of its own, they are all columns."""
    more = {
        key: value
        for key, value in variables.items()
        if key not in used and value.size == len(table) == max(value.shape)
    }
    if not more:
        return table, used
    extra = [_columns(key, value.reshape(-1, 1))[0] for key, value in more.items()]
    order = list(variables)
    columns = tuple(
        sorted(
            (*table.columns, *extra),
            key=lambda each: order.index(each.name) if each.name in order else len(order),
        )
    )
    return replace(table, columns=columns, named=True, targets=()), used | set(more)
