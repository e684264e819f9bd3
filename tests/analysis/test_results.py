import numpy as np
import pytest
from sklearn import dummy, linear_model, metrics
from sklearn.model_selection import FixedThresholdClassifier

from nngui.analysis.results import _clearly_positive, assess
from tests.helpers import trained


@pytest.mark.parametrize("sample", ["moons", "iris"])
def test_class_figures_and_baselines_match_scikit_learn(sample):
    results = assess(trained(sample, noise=1, threshold=0.3).snapshot(), "validation")
    answers, training = results.network, results.snapshot.dataset.training
    pair = answers.actual, answers.predicted
    assert answers.score == results.snapshot.scores()["validation_score"]
    assert np.array_equal(answers.confusion, metrics.confusion_matrix(*pair))
    assert np.allclose(
        answers.precision_and_recall(),
        metrics.precision_recall_fscore_support(*pair, average=None)[:2],
    )
    if sample == "moons":
        assert answers.auc == pytest.approx(metrics.roc_auc_score(answers.actual, answers.z[0]))
    linear = linear_model.LogisticRegression()
    peers = {
        results.linear: FixedThresholdClassifier(linear, threshold=0.3)
        if sample == "moons"
        else linear,
        results.trivial: dummy.DummyClassifier(),
    }
    for ours, peer in peers.items():
        assert ours.score == peer.fit(training.x, training.targets[:, 0]).score(
            answers.part.x, answers.actual
        )


def test_regression_figures_are_in_the_targets_units():
    results = assess(trained("surface", epochs=40).snapshot(), "validation")
    answers, training = results.network, results.snapshot.dataset.training
    actual = results.snapshot.dataset.table["y"].numbers[answers.part.rows]
    assert answers.score == pytest.approx(metrics.r2_score(actual, answers.predicted))
    assert answers.errors(0)[1] == pytest.approx(
        metrics.mean_absolute_error(actual, answers.predicted)
    )
    ridge = linear_model.Ridge().fit(training.x, training.targets)
    assert results.linear.score == pytest.approx(ridge.score(answers.part.x, actual), abs=1e-4)
    assert "earn their place" in results.judgement()


def test_one_wild_row_does_not_hide_that_the_network_wins():
    assert _clearly_positive(np.array([0.01] * 60 + [-0.005] * 10 + [50.0]))
    assert not _clearly_positive(np.array([0.01, -0.01] * 35 + [50.0]))
