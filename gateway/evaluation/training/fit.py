"""Fits a `LinearModel` by logistic regression."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from gateway.engine.linear import LinearModel


def fit(
    rows: Sequence[Mapping[str, float]],
    labels: Sequence[str],
    *,
    strength: float,
    min_rows: int = 2,
    row_weights: Sequence[float] | None = None,
) -> LinearModel:
    """`strength` is the inverse of the L2 penalty. Features seen in under `min_rows` rows are dropped."""
    seen = Counter(name for row in rows for name in row)
    vectoriser = DictVectorizer()
    matrix = vectoriser.fit_transform([{k: v for k, v in row.items() if seen[k] >= min_rows} for row in rows])
    fitted = LogisticRegression(C=strength, max_iter=2000).fit(matrix, labels, sample_weight=row_weights)
    coefficients, bias = fitted.coef_.tolist(), fitted.intercept_.tolist()
    if len(coefficients) == 1:  # Two classes come as one row: the first class is the baseline.
        coefficients, bias = [[0.0] * len(coefficients[0]), *coefficients], [0.0, *bias]
    columns = zip(vectoriser.feature_names_, zip(*coefficients, strict=True), strict=True)
    rounded = {name: [round(weight, 3) + 0.0 for weight in column] for name, column in columns}
    return LinearModel(
        classes=[str(name) for name in fitted.classes_],
        bias=[round(value, 3) for value in bias],
        weights={name: row for name, row in rounded.items() if any(row)},
    )
