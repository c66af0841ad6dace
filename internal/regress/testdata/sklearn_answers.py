"""Prints scikit-learn's answers for the tests: python sklearn_answers.py > sklearn.json"""

import json
import warnings
from collections.abc import Iterator

import numpy as np
import sklearn
from sklearn.base import RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import BayesianRidge, LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVR

TRAIN, TEST, EPOCHS = 250, 30, 40


class LastFifth:
    """The one split on which the number of neighbours is chosen."""

    def get_n_splits(self, *_: object, **__: object) -> int:
        return 1

    def split(self, x: np.ndarray, *_: object, **__: object) -> Iterator[list[np.ndarray]]:
        yield np.split(np.arange(len(x)), [len(x) * 4 // 5])


def standardised(*steps: object) -> RegressorMixin:
    return TransformedTargetRegressor(make_pipeline(StandardScaler(), *steps), transformer=StandardScaler())


def perceptron(**settings: object) -> MLPRegressor:
    return MLPRegressor(hidden_layer_sizes=(32,), learning_rate_init=0.005, n_iter_no_change=1000, **settings)


def from_known_start(x: np.ndarray, y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Trains from the weights sin(1), sin(2), ... over 3, on the records in order, so that a test can follow."""
    inputs, output = StandardScaler().fit(x), StandardScaler().fit(y[:, None])
    x, y = inputs.transform(x), output.transform(y[:, None]).ravel()
    model = perceptron(max_iter=1, warm_start=True, shuffle=False).fit(x, y)
    width = x.shape[1]
    start = np.sin(np.arange(1, (width + 2) * 32 + 2)) / 3
    first, second, hidden_bias, bias = np.split(start, [width * 32, (width + 1) * 32, (width + 2) * 32])
    model.coefs_, model.intercepts_ = [first.reshape(width, 32), second.reshape(32, 1)], [hidden_bias, bias]
    model.set_params(max_iter=EPOCHS).fit(x, y)
    return output.inverse_transform(model.predict(inputs.transform(queries))[:, None]).ravel()


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    random = np.random.default_rng(7)
    rows = (random.random((TRAIN + TEST, 3)) * [4, 100, 1]).round(3)
    truth = 3 * np.sin(rows[:, 0]) + rows[:, 1] * rows[:, 2] / 20
    targets = (truth + random.normal(0, 0.3, len(rows))).round(3)
    x, y, queries = rows[:TRAIN], targets[:TRAIN], rows[TRAIN:]

    choices = {"n_neighbors": range(1, 11)}
    neighbours = GridSearchCV(KNeighborsRegressor(), choices, cv=LastFifth(), scoring="neg_mean_squared_error")
    models = {
        "linear": standardised(LinearRegression()),
        "polynomial": standardised(PolynomialFeatures(2, include_bias=False), LinearRegression()),
        "knn": standardised(neighbours),
        "svr": standardised(SVR(gamma="auto", tol=1e-6)),
        "bayesian": standardised(BayesianRidge(tol=1e-12)),
    }
    answers = {name: model.fit(x, y).predict(queries).round(9).tolist() for name, model in models.items()}
    answers["mlp"] = from_known_start(x, y, queries).round(9).tolist()
    validation = {
        name: -cross_val_score(model, x, y, cv=5, scoring="neg_mean_squared_error").mean()
        for name, model in models.items()
    }
    seeded = [standardised(perceptron(random_state=seed)).fit(x, y).predict(queries) for seed in range(10)]
    fixture = {
        "sklearn": sklearn.__version__,
        "features": rows.ravel().tolist(),
        "targets": targets.tolist(),
        "predictions": answers,
        "validation": validation,
        "mlp_test_errors": [np.mean((guess - targets[TRAIN:]) ** 2) for guess in seeded],
    }
    print(json.dumps(fixture, separators=(",", ":")))


if __name__ == "__main__":
    main()
