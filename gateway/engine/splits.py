"""Keeps training, certification and evaluation text apart, by a hash of its content."""

import hashlib
from enum import StrEnum

from gateway.engine.text import tokens


class Split(StrEnum):
    TRAINING = "training"
    CERTIFICATION = "certification"
    EVALUATION = "evaluation"


def content_hash(text: str) -> int:
    """The same for texts that differ only in case, spacing or punctuation."""
    return int.from_bytes(hashlib.sha256(" ".join(tokens(text)).encode()).digest()[:8])


def split_of(text: str) -> Split:
    """A tenth of a corpus is for training, half for certification and the rest for evaluation."""
    tenth = content_hash(text) % 10
    if tenth == 0:
        return Split.TRAINING
    return Split.CERTIFICATION if tenth <= 5 else Split.EVALUATION
