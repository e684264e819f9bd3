"""Running a saved run again from its start, with its mid-run changes at the same steps."""

from collections.abc import Callable

from nngui.training.records.state import Event
from nngui.training.trainer import Trainer
from nngui.workspace.runs import Run


class Replay:
    """A new trainer, and the logged changes that it has yet to be given."""

    def __init__(self, run: Run) -> None:
        logged = run.state.changes
        by_hand = {each.name for each in logged if isinstance(each.name, Event)} - {
            Event.TRAINED_ON
        }
        self._pending = [each for each in logged if each.name not in by_hand]
        self.unrepeatable = sorted(event.value for event in by_hand)
        """In words, what was done by hand in mid-run, which only the saved weights reflect."""
        at_first = {each.name: each.old for each in reversed(logged) if isinstance(each.name, str)}
        start = run.snapshot.network.with_flat(run.state.initial)
        self.trainer = Trainer(
            run.setup.experiment.changed(at_first),
            run.setup.dataset,
            start,
            run.state.inherited_bugs,
            run.state.pretrained,
        )

    def run(self, proceed: Callable[[], bool] = lambda: True) -> None:
        while proceed():
            self.trainer.run(lambda: self._catch_up() and proceed())
            if self._catch_up() and self.trainer.state.stopped:
                return

    def _catch_up(self) -> bool:
        trainer = self.trainer
        while self._pending and self._pending[0].step <= trainer.state.steps:
            change = self._pending.pop(0)
            if isinstance(change.name, Event):  # Of those, only training on can be repeated.
                trainer.resume()
            else:
                trainer.change(trainer.experiment.changed({change.name: change.new}))
        return True
