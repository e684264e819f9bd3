"""How good the network is, always beside two baselines, and always on named rows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame

from nngui.analysis.results import Answers, Results, assess
from nngui.data.datasets.dataset import Dataset
from nngui.errors import Progress, listed
from nngui.session.frame import Frame
from nngui.session.problems import Problem
from nngui.training.metrics import score_text
from nngui.ui.adapter import QtSession
from nngui.ui.panels.results.views import ClassResults, NumberResults
from nngui.ui.panels.slow import SlowPanel
from nngui.ui.theme import GAP
from nngui.ui.widgets.banner import Banner
from nngui.ui.widgets.basics import Choice, Line, Text, column, row, tip
from nngui.ui.widgets.fields import Combo


class ScoreCard(QFrame):
    def __init__(self, title: str, help: str) -> None:
        super().__init__()
        self.setToolTip(tip(help))
        self.score, self.detail = Line(look="figure"), Line(look="small")
        self.setLayout(column(Line(title, "muted"), self.score, self.detail, gap=2, margin=GAP))

    def present(self, answers: Answers, target: int) -> None:
        dataset = answers.dataset
        name = "accuracy" if dataset.classes else "R²"
        self.score.setText(f"{name} {score_text(answers.scores[target], dataset)}")
        if dataset.classes:
            self.detail.setText(f"{answers.confusion.trace():,} of {len(answers.part):,} right")
        else:
            rms, mean_error = (
                f"{each:,.0f}" if 1e3 <= each < 1e9 else f"{each:.3g}"
                for each in answers.errors(target)
            )
            self.detail.setText(f"mean error {mean_error}, RMS {rms}")


class ResultsPanel(SlowPanel[Results]):
    def __init__(self, session: QtSession) -> None:
        super().__init__(
            session, "Results", "A score means little without the baselines beside it."
        )
        self.part = Choice(
            validation="Rows held out of training",
            test="Rows that neither training nor stopping saw",
            training="The rows that the network learned from",
        )
        self.target = Combo("Which target to show", lambda _: self.redraw())
        self.cards = (
            ScoreCard("This network", "The weights that are shown, and that would be exported"),
            ScoreCard(
                "Linear model",
                "The same inputs with no hidden layer: linear or logistic regression",
            ),
            ScoreCard(
                "Always the same answer", "The commonest class of the training rows, or their mean"
            ),
        )
        self.cards[0].setObjectName("own")
        self.judgement = Text(wrap=True)
        self.doubts = Banner(closable=False)
        self.classes, self.numbers = ClassResults(session), NumberResults()
        cards = row(*((card, 4) for card in self.cards), (self.judgement, 5), gap=GAP * 3 // 2)
        self.arrange(
            column(cards, self.doubts, (self.classes, 1), (self.numbers, 1), gap=GAP * 3 // 2),
            self.target,
            self.part,
        )
        self.target.setMinimumContentsLength(10)
        self.target.hide()
        self._doubts_shown: tuple[str, ...] = ()
        self.say("Working…")
        self.part.changed.connect(self.redraw)

    def work_for(self, frame: Frame) -> Callable[[Progress], Results] | None:
        parts = frame.snapshot.dataset.parts
        if not parts and self.lacks_data(frame):
            return None
        for name, each in self.part.buttons.items():
            each.setVisible(name in parts)
        if self.part.value not in parts:
            with_rows = next(name for name in self.part.buttons if name in parts)
            self.part.choose(with_rows, quietly=True)
        return partial(assess, frame.snapshot, self.part.value)

    def present(self, result: Results) -> None:
        dataset = result.snapshot.dataset
        names = [] if dataset.classes else dataset.encoding.output_names
        target = max(0, min(self.target.currentIndex(), len(names) - 1))
        self.target.offer({name: index for index, name in enumerate(names)}, target)
        self.target.setVisible(len(names) > 1)
        self.subtitle.setText(result.provenance)
        self._show_doubts(dataset)
        untrained = self._started_for is not None and self._started_for.untrained
        judgement = result.judgement(target)
        if len(names) > 1:
            scores = zip(names, result.network.scores, strict=True)
            each = [f"{name} {score_text(score, dataset)}" for name, score in scores]
            judgement = f"R²: {listed(each, 6)}.\n{names[target]}: {judgement}"
        self.judgement.setText(
            "The network has not been trained yet. Press Train." if untrained else judgement
        )
        for card, answers in zip(
            self.cards, (result.network, result.linear, result.trivial), strict=True
        ):
            card.present(answers, target)
        self.classes.setVisible(bool(dataset.classes))
        self.numbers.setVisible(not dataset.classes)
        if dataset.classes:
            self.classes.present(result)
        else:
            self.numbers.present(result, target)

    def _show_doubts(self, dataset: Dataset) -> None:
        """They stay for as long as they hold. A button that is redrawn could not be clicked."""
        if (doubts := dataset.doubts) == self._doubts_shown:
            return
        self._doubts_shown, targets = doubts, [each.name for each in dataset.schema.targets]
        confirm = {"Keep this target": lambda: self.session.edit(target=targets)}
        text = "\n".join(f"•  {doubt}" if len(doubts) > 1 else doubt for doubt in doubts)
        offers = confirm if dataset.schema.target_guessed else {}
        self.doubts.present(Problem(text, "", offers, "warning") if doubts else None)
