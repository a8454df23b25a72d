"""Boosted trees on the scorecard's own columns and folds: what does being interpretable cost?"""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from reports.notice_evaluation.scorecard import Floats, Sample


def boosted(sample: Sample, seed: int) -> Floats:
    """Each row's out-of-fold probability. The settings are fixed, not tuned."""
    risk = np.empty(len(sample.target))
    for held in sample.folds(seed):
        trees = HistGradientBoostingClassifier(
            max_iter=100, max_depth=3, learning_rate=0.08, early_stopping=False, random_state=seed
        )
        trees.fit(sample.columns[~held], sample.target[~held])
        risk[held] = trees.predict_proba(sample.columns[held])[:, 1]
    return risk
