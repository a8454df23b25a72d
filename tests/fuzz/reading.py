"""How a reader is fuzzed: each valid sample whole, and then spoilt."""

import json
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pytest
from hypothesis import Phase, given
from hypothesis import strategies as st

from ledger.problems import Problem
from tests.fuzz.effort import fuzzed, no_hang
from tests.fuzz.mutation import encoded, of_file, of_json, of_lines, of_tree, several


@dataclass(frozen=True)
class Parser:
    read: Callable
    samples: list
    # From a sample and a `random.Random`, to what `read` takes.
    spoil: Callable
    errors: type | tuple = Problem
    # From a sample, to what `read` takes, unspoilt.
    whole: Callable = lambda sample: sample


def of_a_file(read, samples, errors=Problem):
    return Parser(read, samples, of_file, errors, encoded)


def of_a_json_file(read, samples, errors=Problem):
    return Parser(read, samples, of_json, errors, lambda tree: json.dumps(tree).encode())


def of_a_text(read, samples, errors=Problem):
    return Parser(read, samples, partial(several, of_lines), errors)


def of_a_tree(read, samples, errors=Problem):
    return Parser(read, samples, partial(several, of_tree), errors)


def _outcome(parser, spoilt):
    try:
        with no_hang():
            parser.read(spoilt)
    except parser.errors as error:
        message = str(error)
    else:
        return "read"
    # It has to reach a terminal, a page or a row.
    assert 0 < len(message.encode()) < 2000
    assert "\x00" not in message
    return "refused"


def fuzz(parser, count, short, long):
    """It goes on after a fault, and shows the shortest input for each place that raised."""
    for sample in parser.samples:
        parser.read(parser.whole(sample))
    faults = {}

    @fuzzed(short, long, phases=[Phase.generate])
    @given(st.randoms(use_true_random=True))
    def attempt(chance):
        spoilt = parser.spoil(chance.choice(parser.samples), chance)
        try:
            count(f"Parsers' inputs {_outcome(parser, spoilt)}")
        except Exception as error:  # noqa: BLE001
            frames = "".join(traceback.format_tb((error.__cause__ or error).__traceback__, limit=-4))
            faults.setdefault(frames, []).append(f"{error!a:.300}\nInput: {spoilt!a}")

    attempt()
    if faults:
        told = (f"{frames}{min(inputs, key=len):.1200}" for frames, inputs in faults.items())
        pytest.fail("\n\n".join(told), pytrace=False)
