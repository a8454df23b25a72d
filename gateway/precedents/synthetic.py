"""Puts a benchmark's world behind the real index, as a fictional firm. Only for a scratch database."""

from collections.abc import Sequence
from functools import partial
from uuid import uuid4

from gateway.evaluation.worlds.cases import Search
from gateway.policy.records import Precedent
from gateway.precedents.index import Decided, add
from gateway.precedents.retrieval import find
from ledger.access.authorise import OPERATOR
from ledger.access.firms import add_firm


def index_world(cases: Sequence[tuple[Precedent, str]]) -> Search:
    firm = add_firm(f"world-{uuid4().hex}", "A synthetic world", OPERATOR, fictional=True)
    add(firm, [Decided(precedent, index, question) for index, (precedent, question) in enumerate(cases)])
    return partial(find, firm)
