"""An experiment together with its data: everything that a run starts from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from nngui.core.network import Network
from nngui.data.datasets.dataset import Dataset, empty_dataset
from nngui.data.datasets.preparing import prepare, prepare_for_model
from nngui.data.datasets.separate_test import with_test_rows
from nngui.data.formats.source import Source
from nngui.data.parsing import read_table
from nngui.data.samples import SAMPLES, sample_table
from nngui.data.samples.drawing import Drawing
from nngui.data.settings import ReadSettings
from nngui.data.table import Table
from nngui.errors import InputError, Progress, unwatched
from nngui.files.loaded_model import LoadedModel
from nngui.settings import Invalidates
from nngui.training.experiment import SPECS, Changes, Experiment, invalidated_by
from nngui.training.plan import Plan, make_plan
from nngui.training.trainer import Trainer

Origin = Source | str | Table
"""A file or pasted text, the name of a sample, or a table out of an experiment file."""

_DATASET = Invalidates.DATA | Invalidates.ARRAYS
"""After any of these, the data set is prepared again."""


def origin_of(text: str) -> Origin:
    """What a DATA argument means. A file wins over a sample of the same name."""
    return text if text in SAMPLES and not Path(text).is_file() else Source.of(Path(text))


def read_origin(
    origin: Origin,
    settings: ReadSettings,
    saved: LoadedModel | None = None,
    progress: Progress = unwatched,
) -> Table:
    if isinstance(origin, Table):
        return origin
    if isinstance(origin, str):
        return sample_table(origin, settings)
    return read_table(origin, settings, saved.model.encoding.expected if saved else None, progress)


@dataclass(frozen=True, eq=False)
class Setup:
    """Setups are immutable and valid. An edit gives a new one, or raises and changes nothing."""

    origin: Origin | None
    """None for a model that was opened without data."""
    experiment: Experiment
    prepared: Dataset
    """The data without the drawing."""
    saved: LoadedModel | None = None
    """Opened weights to start from."""
    test: Table | None = None
    """Test rows from a file of their own."""
    drawing: Drawing = Drawing()
    start: Network | None = None
    """Weights to start from that came from rewinding another run, or that were typed in."""
    start_bugs: tuple[str, ...] = ()
    """The planted bugs that they were trained with."""
    typed: bool = False
    """Some of the weights in `start` were typed by hand."""

    def __post_init__(self) -> None:
        plan = self.plan
        if self.saved and plan.sizes != (sizes := self.saved.model.network.sizes):
            raise InputError(
                f"{self.saved.name} is a {describe(sizes)} network, not {describe(plan.sizes)}.",
                "Leave the hidden layers unset to use its weights.",
            )

    @cached_property
    def dataset(self) -> Dataset:
        return self.drawing.over(self.prepared)

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.experiment, self.dataset)

    @property
    def tables(self) -> list[Table]:
        """Its table, and the test table if there is one."""
        return [each for each in (self.prepared.table, self.test) if each is not None]

    @property
    def data_files(self) -> tuple[Path, ...]:
        """The files that its rows were read from."""
        return tuple(path for table in self.tables for path in table.files)

    def has_data_of(self, other: "Setup") -> bool:
        """Whether the other's rows are all here too, or are only another draw of this sample."""
        same_sample = isinstance(self.origin, str) and self.origin == other.origin
        needed = other.tables[1:] if same_sample else other.tables
        return all(any(map(table.same_cells, self.tables)) for table in needed)

    @property
    def decided(self) -> dict[str, object]:
        """The value that each automatic setting took."""
        dataset = self.dataset
        return self.plan.decided() | {"task": dataset.schema.task}

    @classmethod
    def open(
        cls,
        origin: Origin | None,
        changes: Changes | None = None,
        saved: LoadedModel | None = None,
        progress: Progress = unwatched,
    ) -> "Setup":
        """Start from the settings of the opened weights, or a sample's preset, or the defaults."""
        if saved:
            usual = _settings_of(saved)
        else:
            usual = dict(SAMPLES[origin].preset) if isinstance(origin, str) else {}
        experiment = Experiment().changed({**usual, **(changes or {})})
        if origin is None:
            assert saved is not None
            return cls(
                None,
                experiment,
                empty_dataset(saved.model.encoding, trained_before=saved.trained_on),
                saved,
            )
        table = read_origin(origin, experiment.reading, saved, progress)
        if saved:  # The weights may speak of columns that this table lacks.
            experiment = experiment.changed(_naming_only(table, usual) | dict(changes or {}))
        return cls(origin, experiment, _prepare(table, experiment, saved, progress), saved)

    def edited(self, changes: Changes, progress: Progress = unwatched) -> "Setup":
        experiment = self.experiment.changed(changes)
        invalid = invalidated_by(experiment.differences(self.experiment))
        rebuilt, recoded = Invalidates.WEIGHTS in invalid, Invalidates.COLUMNS in invalid
        saved = self.saved
        if saved and (rebuilt or (recoded and saved.model.encoding.columns)):
            saved = None
        if self.origin is None and saved is None:
            raise InputError("This model has no data yet.", "Open some before you rebuild it.")

        prepared, table = self.prepared, self.prepared.table
        if self.origin is not None and Invalidates.TABLE in invalid:
            table = read_origin(self.origin, experiment.reading, saved, progress)
            if table.names != prepared.table.names:  # What was said of the old columns is void.
                void = {name for name in SPECS if SPECS[name].about_columns} - changes.keys()
                experiment = experiment.changed({name: Experiment()[name] for name in void})
        if self.origin is not None and (invalid & _DATASET or saved is not self.saved):
            prepared = _prepare(table, experiment, saved, progress, self.test)
            # Confirming a guess need not end the run.
            if table is self.prepared.table and prepared.same_numbers(self.prepared):
                prepared = replace(prepared, training=self.prepared.training)

        same_inputs = prepared.training is self.prepared.training
        edited = replace(
            self,
            experiment=experiment,
            prepared=prepared,
            saved=saved,
            drawing=self.drawing if _same_points(prepared, self.prepared) else Drawing(),
            start=self.start if same_inputs and not rebuilt else None,
            typed=False,
        )
        if self.typed and Invalidates.TYPED not in invalid:
            edited = edited._with_typed_start(self.start)
        if prepared is self.prepared:
            vars(edited)["dataset"] = self.dataset  # The very same rows, for a run that goes on.
        return edited

    def with_test(self, source: Source, progress: Progress = unwatched) -> "Setup":
        """The same training and validation rows, with test rows from a file."""
        reading = ReadSettings(decimal=self.experiment.reading.decimal)
        test = read_table(source, reading, self.prepared.encoding.expected, progress)
        prepared = with_test_rows(self.prepared, test, self.experiment.data, progress)
        return replace(self, prepared=prepared, test=test)

    def with_typed_weight(self, place: int, value: float) -> "Setup":
        """The same starting weights, but for the one at `place` in their flat vector."""
        start, bugs = self._starting_point()
        start = (start or self.plan.new_network(self.experiment)).copy(self.plan.dtype)
        start.parameters.flat[place] = value
        return replace(self, start=start, start_bugs=bugs, typed=True)

    def _with_typed_start(self, start: Network | None) -> "Setup":
        """Typed weights stay for as long as they fit, under any activations."""
        if start is None or start.sizes != self.plan.sizes:
            return self
        if start.activations != self.plan.activations:
            start = Network(start.parameters, self.plan.activations)
        return replace(self, start=start, typed=True)

    def with_new_weights(self) -> "Setup":
        """Without any opened or rewound weights, so that the seed alone decides the start."""
        if self.saved is None or self.origin is None:
            return replace(self, start=None, typed=False)
        prepared = _prepare(self.prepared.table, self.experiment, None, unwatched, self.test)
        return Setup(self.origin, self.experiment, prepared, test=self.test)

    def is_slow(self, changes: Changes) -> bool:
        """Whether an edit may take long enough to be noticed."""
        table = self.prepared.table
        small_sample = isinstance(self.origin, str) and len(table) * len(table.columns) <= 1e5
        prepares = bool(invalidated_by(changes) & _DATASET)
        return (prepares or self.saved is not None) and not small_sample

    def continues(self, other: "Setup") -> bool:
        """Whether a run of `other` can go on under these settings, keeping its weights."""
        invalid = invalidated_by(self.experiment.differences(other.experiment))
        same = self.prepared.training is other.prepared.training
        same = same and self.saved is other.saved and self.start is other.start
        return same and not invalid & (Invalidates.WEIGHTS | Invalidates.RUN)

    def trainer(self) -> Trainer:
        """One that is at the start of a run."""
        start, bugs = self._starting_point()
        return Trainer(self.experiment, self.dataset, start, bugs, pretrained=not self.typed)

    def _starting_point(self) -> tuple[Network | None, tuple[str, ...]]:
        """The weights to start from, unless they are random, and the bugs that shaped them."""
        if self.start:
            return self.start, self.start_bugs
        return (self.saved.model.network, self.saved.bugs) if self.saved else (None, ())


def describe(sizes: tuple[int, ...]) -> str:
    return "-".join(map(str, sizes))


def _same_points(one: Dataset, other: Dataset) -> bool:
    """Whether a point painted on one means the same on the other."""
    a, b = one.encoding, other.encoding
    same_axes = (a.input_columns, a.targets, a.classes) == (b.input_columns, b.targets, b.classes)
    return one.table is other.table and same_axes


def _prepare(
    table: Table,
    experiment: Experiment,
    saved: LoadedModel | None,
    progress: Progress,
    test: Table | None = None,
) -> Dataset:
    settings, precision = experiment.data, experiment.training.precision
    if saved:
        encoding, marks = saved.model.encoding, saved.trained_on
        dataset = prepare_for_model(table, settings, precision, encoding, marks, progress)
    else:
        dataset = prepare(table, settings, precision, progress)
    return dataset if test is None else with_test_rows(dataset, test, settings, progress)


def _settings_of(saved: LoadedModel) -> dict[str, object]:
    """How the weights were trained, less what belongs to the file that they were trained on."""
    network = saved.model.network
    return {name: value for name, value in saved.settings.items() if SPECS[name].inherited} | {
        "threshold": saved.model.threshold,
        "hidden": network.sizes[1:-1],
        "activation": network.activations[:-1] or ("relu",),
    }


def _naming_only(table: Table, settings: Changes) -> dict[str, object]:
    """Those of the settings that name columns, less any column that the table does not have."""
    kept: dict[str, object] = {}
    for name, value in settings.items():
        if not (SPECS[name].about_columns and value):
            continue
        if SPECS[name].many:
            kept[name] = [column for column in value if table.has(column)]
        elif not table.has(value):
            kept[name] = Experiment()[name]
    return kept
