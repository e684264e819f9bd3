"""The details of the Results tab: one view for classes, and one for numbers."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from nngui.analysis.results import Results
from nngui.core.arrays import Array
from nngui.data.column import spread_rows
from nngui.errors import counted
from nngui.training.experiment import SPECS
from nngui.ui.adapter import QtSession
from nngui.ui.panels.results.confusion import Confusion
from nngui.ui.theme import GAP
from nngui.ui.widgets.axes import padded
from nngui.ui.widgets.basics import Line, Text, boxed, column, row, tip
from nngui.ui.widgets.legend import Legend
from nngui.ui.widgets.pictures import Pictures, ink
from nngui.ui.widgets.plot import Plot
from nngui.ui.widgets.tables import Grid, Heading


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.1%}"


class ClassResults(QWidget):
    results: Results

    def __init__(self, session: QtSession) -> None:
        super().__init__()
        self.confusion, self.per_class = Confusion(), Grid(stretch=True)
        self.per_class.setToolTip(
            tip(
                "Precision: of the rows given this class, the share that have it.\n"
                "Recall: of the rows that have it, the share found."
            )
        )
        self.roc, self._legend = Plot("false positive rate", "true positive rate"), Legend()
        self.roc.describe = lambda x, y: f"false positive rate {x:.1%}\ntrue positive rate {y:.1%}"
        self.threshold, self._threshold_text = QSlider(Qt.Orientation.Horizontal), Text()
        self.threshold.setRange(1, 99)
        self.threshold.setAccessibleName("Threshold")
        self.threshold.setToolTip(tip(SPECS["threshold"].help))
        self.threshold.valueChanged.connect(lambda value: session.edit(threshold=value / 100))
        self._binary = boxed(
            column(
                (self.roc, 1), self._legend, row(self._threshold_text, self.threshold), gap=GAP // 2
            )
        )
        self.caption, self.rows, self.pictures = Line(look="section"), Grid(), Pictures()
        self.confusion.chosen.connect(self._list_examples)
        self.setLayout(
            row(
                (
                    column(Line("Confusion matrix: click a cell", "section"), (self.confusion, 1)),
                    10,
                ),
                (column(Line("Each class", "section"), (self.per_class, 1), (self._binary, 4)), 9),
                (column(self.caption, (self.rows, 1), (self.pictures, 1)), 10),
                gap=3 * GAP,
            )
        )

    def present(self, results: Results) -> None:
        self.results, answers, classes = results, results.network, results.snapshot.dataset.classes
        self.confusion.present(answers.confusion, classes)
        precision, recall = answers.precision_and_recall()
        headings = [
            Heading("class", classes.__getitem__, numeric=False),
            Heading("rows", lambda k: f"{answers.confusion[k].sum():,}"),
            Heading("precision", lambda k: _percent(precision[k])),
            Heading("recall", lambda k: _percent(recall[k])),
        ]
        self.per_class.present(headings, len(classes))
        self._binary.setVisible(answers.roc is not None)
        if answers.roc:
            self._draw_roc(results, 1 - recall[0], recall[1])
        self._list_examples()

    def _draw_roc(self, results: Results, false_rate: float, true_rate: float) -> None:
        self.roc.curve("chance", np.array([0, 1]), np.array([0, 1]), "edge", dashed=True)
        legend: list[tuple[str, str]] = []
        for name, answers, colour in (
            ("linear", results.linear, "faint"),
            ("network", results.network, "accent"),
        ):
            if answers.roc:
                self.roc.curve(name, *answers.roc, colour)
                legend.insert(0, (f"{name} {answers.auc:.3f}", colour))
        self.roc.dots("threshold", np.array([false_rate]), np.array([true_rate]), "text", 9)
        self.roc.span((0, 1), (0, 1))
        self._legend.present([("ROC area:", ""), *legend])
        threshold = results.network.threshold
        self._threshold_text.setText(f"Threshold {threshold:.2f}")
        self.threshold.setEnabled(len(results.network.z) == 1)
        if not self.threshold.isSliderDown():
            with QSignalBlocker(self.threshold):
                self.threshold.setValue(round(100 * threshold))

    def _list_examples(self) -> None:
        answers = self.results.network
        part, picture = answers.part, answers.dataset.encoding.picture
        found = answers.examples(*self.confusion.cell)
        actual, predicted = (answers.dataset.classes[k] for k in self.confusion.cell)
        self.caption.setText(f"“{actual}” predicted as “{predicted}”: {counted(len(found), 'row')}")
        self.rows.setVisible(picture is None)
        self.pictures.setVisible(picture is not None)
        if picture is None:
            self.rows.show_rows(part.table, part.rows[found])
        else:
            self.pictures.present(
                len(found),
                lambda i: ink(picture.fold(part.x[found[i]])),
                lambda i: f"Row {part.table.line(part.rows[found[i]])}",
            )


class NumberResults(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.agreement, self.residuals = Plot(), Plot()
        self.setLayout(
            row(
                column(Line("Predicted against actual", "section"), (self.agreement, 1)),
                column(
                    Line("Residuals: a pattern here is something left to learn", "section"),
                    (self.residuals, 1),
                ),
                gap=3 * GAP,
            )
        )

    def present(self, results: Results, target: int) -> None:
        answers = results.network
        part, name = answers.part, answers.dataset.encoding.output_names[target]
        rows = spread_rows(len(part), 3000)
        actual, predicted = answers.actual[rows, target], answers.predicted[rows, target]
        both, reach = padded(np.append(actual, predicted)), padded(np.abs(actual - predicted))[1]

        def draw(
            plot: Plot, x: Array, y: Array, ideal: tuple[float, float], limits: tuple[float, float]
        ) -> None:
            def describe(at_x: float, at_y: float) -> str:
                i = plot.nearest(x, y, at_x, at_y)
                if i is None:
                    return ""
                line = part.table.line(part.rows[rows[i]])
                return f"Row {line}\nactual {actual[i]:.6g}\npredicted {predicted[i]:.6g}"

            plot.curve("ideal", np.array(both), np.array(ideal), "faint", dashed=True)
            plot.dots("rows", x, y, "accent", 6 if len(rows) < 500 else 4)
            plot.span(both, limits)
            plot.describe = describe

        self.agreement.name_axes(f"actual {name}", f"predicted {name}")
        draw(self.agreement, actual, predicted, both, both)
        self.residuals.name_axes(f"predicted {name}", "actual − predicted")
        draw(self.residuals, predicted, actual - predicted, (0, 0), (-reach, reach))
