"""Default settings against scikit-learn's MLP and boosted trees, on rows that none of them saw."""

import warnings
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from nngui.data.datasets.preparing import prepare
from nngui.data.formats.source import Source
from nngui.training.experiment import Experiment
from nngui.training.trainer import Trainer
from nngui.workspace.setup import Setup
from tests.benchmarks.common import print_table

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
TABLES = {
    "AirQualityUCI.csv": {"target": "C6H6(GT)"},
    "ENB2012_data.xlsx": {},
    "agaricus-lepiota.data": {},
    "auto-mpg.data": {},
    "breast-cancer-wisconsin.data": {},
    "ex1data2.txt": {},
    "ex2data2.txt": {},
    "ex6data2.mat": {},
    "iris.data": {},
    "labor.arff": {},
    "mnist_5k.csv.gz": {},
    "penguins.csv": {},
    "titanic_train.csv": {},
    "wdbc.data": {},
    "wine.data": {},
    "winequality-red.csv": {},
}


def peer(schema):
    numeric = [each.name for each in schema.inputs if each.kind == "number"]
    others = [each.name for each in schema.inputs if each.kind != "number"]
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numeric),
        (
            make_pipeline(SimpleImputer(missing_values=-1, strategy="most_frequent"), one_hot),
            others,
        ),
    )
    if schema.task == "classification":
        return make_pipeline(columns, MLPClassifier())
    return make_pipeline(
        columns, TransformedTargetRegressor(MLPRegressor(), transformer=StandardScaler())
    )


def boosted_trees(schema):
    categorical = [each.kind != "number" for each in schema.inputs]
    if schema.task == "classification":
        return HistGradientBoostingClassifier(categorical_features=categorical)
    trees = HistGradientBoostingRegressor(categorical_features=categorical)
    return MultiOutputRegressor(trees) if len(schema.targets) > 1 else trees


def contest(dataset, seed, changes):
    """nngui's score and seconds, then each peer's. All get the same columns and rows."""
    schema, table = dataset.schema, dataset.table
    labels = dataset.encoding.read_targets(table)
    if dataset.classes:
        y = dataset.encoding.labels[labels[:, 0].astype(int)]
    else:
        y = labels if labels.shape[1] > 1 else labels[:, 0]
    known = np.flatnonzero(~np.isnan(labels).any(axis=1))
    strata = y[known] if dataset.classes else None
    train, test = train_test_split(known, test_size=0.25, random_state=seed, stratify=strata)

    def score(predicted):
        return np.mean(predicted == y[test]) if dataset.classes else r2_score(y[test], predicted)

    roles = {"target": [each.name for each in schema.targets], "ignore": list(schema.ignored)}
    experiment = Experiment().changed({**roles, "seed": seed, "split_seed": seed, **changes})
    started = perf_counter()
    trainer = Trainer(experiment, prepare(table.take(train), experiment.data))
    trainer.run()
    ours = perf_counter() - started
    result = [score(trainer.snapshot().model().apply(table.take(test)).values), ours]

    frame = pd.DataFrame(
        {e.name: e.numbers if e.kind == "number" else e.column.labels.index for e in schema.inputs}
    )
    for make in (peer, boosted_trees):
        np.random.seed(seed)
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            started = perf_counter()
            fitted = make(schema).fit(frame.iloc[train], y[train])
            theirs = perf_counter() - started
            result += [score(fitted.predict(frame.iloc[test])), theirs]
    return result


def main():
    if not CORPUS.is_dir():
        print("Skipped: the corpus of public files is not beside the checkout.")
        return
    figures = {}
    for name, changes in TABLES.items():
        dataset = Setup.open(Source.of(CORPUS / name), changes).dataset
        rows = len(dataset.table)  # A small test set needs many splits to say anything.
        splits = 40 if rows < 200 else 8 if rows < 2000 else 3
        figures[name] = np.mean([contest(dataset, seed, {}) for seed in range(splits)], axis=0)
    values = np.array(list(figures.values()))
    figures["Mean score, total time"] = values.sum(axis=0) / ([len(values), 1] * 3)
    rows = [
        [name, *(f"{score:.3f}" for score in row[::2]), *(f"{time:.2f}" for time in row[1::2])]
        for name, row in figures.items()
    ]
    names = ["nngui", "MLP", "Boosted trees"]
    print_table(["Table", *names, *(f"{name}, s" for name in names)], rows)
