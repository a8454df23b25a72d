"""Every program that the search may try, in the order in which it tries them."""

from collections.abc import Collection
from itertools import combinations

from gateway.engine.candidate import Program
from gateway.engine.codes import Operator

# A program applies each of its operators once, in this order. TARGETED_REPAIR is first because its
# fragment is found in the customer's own words; the frame is last because it edits nothing.
_APPLICATION_ORDER = (
    Operator.TARGETED_REPAIR,
    Operator.SPLIT_COMPOUND,
    Operator.DE_URGENCY,
    Operator.ENTITY_GENERALIZE,
    Operator.DEIMPERATIVIZE,
    Operator.DEFINITIONALIZE,
    Operator.DEPERSONALIZE,
    Operator.FRAME_ASSERT,
)


def programs(operators: Collection[Operator], max_depth: int) -> list[Program]:
    """Shortest first; at one length, those that need no localisation first."""
    chosen = [operator for operator in _APPLICATION_ORDER if operator in operators]
    rank = list(Operator).index
    return sorted(
        (program for depth in range(1, max_depth + 1) for program in combinations(chosen, depth)),
        key=lambda program: (len(program), Operator.TARGETED_REPAIR in program, sorted(map(rank, program))),
    )


def search_space_size(operators: Collection[Operator], max_depth: int) -> int:
    return len(programs(operators, max_depth))
