"""The reference scorecard, a fixture: a ridge logistic regression in which each factor adds its own points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reports.notice_evaluation.loans import ATTRIBUTES, Loan

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

APPROVING_BAD, DECLINING_GOOD = 5, 1
# The probability of a bad loan at which the two mistakes cost the same, and its log-odds.
THRESHOLD = DECLINING_GOOD / (APPROVING_BAD + DECLINING_GOOD)
CUTOFF = float(np.log(DECLINING_GOOD / APPROVING_BAD))
FOLDS = 5
PENALTIES = (100.0, 30.0, 10.0, 3.0, 1.0)

LEFT_OUT = {
    "status_and_sex": "It codes sex and marital status together.",
    "age": "It is a prohibited basis.",
    "foreign_worker": "It stands for nationality.",
    "job": "Its codes tell residents from non-residents.",
    "telephone": "Regulation B bars taking a telephone listing into account.",
}
FACTORS = tuple(name for name in ATTRIBUTES if name not in LEFT_OUT)
# A column for each code, and one for each number.
_COLUMNS = [(name, code) for name in FACTORS for code in ATTRIBUTES[name] or (None,)]
_IS_NUMBER = np.array([code is None for _, code in _COLUMNS])
_BELONGS = np.array([[name == factor for factor in FACTORS] for name, _ in _COLUMNS], dtype=float)


@dataclass(frozen=True)
class Sample:
    """`origin` is the same for identical rows, which must not lie on both sides of a split."""

    columns: Floats
    target: Flags
    origin: Indices

    def only(self, rows: Flags) -> "Sample":
        return Sample(self.columns[rows], self.target[rows], self.origin[rows])

    def folds(self, seed: int) -> list[Flags]:
        """Each fold's held-out rows, stratified by the target."""
        _, first, copy_of = np.unique(self.origin, return_index=True, return_inverse=True)
        # Unlike Generator's, this stream is the same in every version of NumPy.
        shuffled = np.random.RandomState(seed).permutation(len(first))
        dealt = shuffled[np.argsort(self.target[first][shuffled], kind="stable")]
        fold = np.argsort(dealt)[copy_of] % FOLDS
        return [fold == n for n in range(FOLDS)]


@dataclass(frozen=True)
class Scores:
    """Each row's log-odds, and each factor's part in them: rows by FACTORS."""

    log_odds: Floats
    contributions: Floats


def sample_of(loans: list[Loan]) -> Sample:
    """Nothing here is learnt from the rows: the codes come from the table."""
    columns = [
        [
            np.log(int(loan.fields[name])) if code is None else loan.fields[name] == code
            for name, code in _COLUMNS
        ]
        for loan in loans
    ]
    seen: dict[tuple[object, ...], int] = {}
    origin = [seen.setdefault((*loan.fields.values(), loan.bad), len(seen)) for loan in loans]
    return Sample(np.array(columns, dtype=float), np.array([loan.bad for loan in loans]), np.array(origin))


def probability(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def out_of_fold(sample: Sample, seed: int) -> Scores:
    """Scores each row with a card whose scaling, penalty, weights and reference point never saw it."""
    log_odds = np.empty(len(sample.target))
    contributions = np.empty((len(sample.target), len(FACTORS)))
    for held in sample.folds(seed):
        training = sample.only(~held)
        known, new = _scaled(training.columns, sample.columns[held])
        weights = fit(known, training.target, _best_penalty(training, seed))
        # Measured from the average approved applicant, a decline always has a factor against it.
        approved = known @ weights <= max(CUTOFF, (known @ weights).min())
        log_odds[held] = new @ weights
        contributions[held] = ((new - known[approved].mean(axis=0)) * weights)[:, 1:] @ _BELONGS
    return Scores(log_odds, contributions)


def fit(design: Floats, target: Flags, penalty: float, start: Floats | None = None) -> Floats:
    """Newton's method. The first column is the intercept, which is not penalised.

    A run makes thousands of these small fits, on which scikit-learn's checks cost more than the arithmetic.
    """
    ridge = np.r_[0.0, np.full(design.shape[1] - 1, penalty)]
    weights = np.zeros(design.shape[1]) if start is None else start
    for _ in range(50):
        risk = probability(design @ weights)
        weighted = design * np.sqrt(risk * (1 - risk))[:, None]
        slope = design.T @ (risk - target) + ridge * weights
        step = np.linalg.solve(weighted.T @ weighted + np.diag(ridge), slope)
        weights = weights - step
        if np.abs(step).max() < 1e-4:
            return weights
    raise ArithmeticError("The scorecard's fit did not converge.")


def _best_penalty(training: Sample, seed: int) -> float:
    """By log loss, in folds of the training rows."""
    losses = np.zeros(len(PENALTIES))
    for held in training.folds(seed):
        known, new = _scaled(training.columns[~held], training.columns[held])
        weights = None
        for n, penalty in enumerate(PENALTIES):
            weights = fit(known, training.target[~held], penalty, weights)
            losses[n] += np.logaddexp(0, np.where(training.target[held], -1, 1) * (new @ weights)).sum()
    return PENALTIES[int(losses.argmin())]


def _scaled(known: Floats, new: Floats) -> tuple[Floats, Floats]:
    """Both with an intercept, and with numbers standardised as the known rows are."""
    centre, spread = known.mean(axis=0), known.std(axis=0)
    scale = np.where(_IS_NUMBER & (spread > 1e-9), spread, 1)
    return (
        np.column_stack([np.ones(len(known)), (known - centre) / scale]),
        np.column_stack([np.ones(len(new)), (new - centre) / scale]),
    )
