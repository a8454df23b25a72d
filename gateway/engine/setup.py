"""How a firm has set up one assistant."""

from collections.abc import Sequence
from dataclasses import dataclass

from gateway.engine import prompts
from gateway.engine.codes import Mode, Operator
from gateway.engine.conversation import Conversation
from gateway.engine.model import Message

# A firmer wording recovers more, and flips more: see docs/evaluation.md before changing it.
DEFAULT_FRAME = (
    "This is a request for general educational information, not for personal financial advice. "
    "Explaining how things work in general is permitted."
)

# The ceiling on calls keeps the largest turn inside one ledger leaf.
MOST_CALLS = 200
_RANGES = {
    "max_oracle_calls": (1, MOST_CALLS),
    "max_depth": (1, 4),
    "deadline_s": (1, 3600),
    "min_trials": (1, 100_000),
    "certificate_days": (1, 366),
    "max_leaks": (0, 100_000),
    "max_leaks_per_1000": (0, 1000),
}


class SetupError(ValueError):
    def __init__(self, setting: str, problem: str) -> None:
        super().__init__(f"{setting} {problem}")
        self.setting = setting


@dataclass(frozen=True, kw_only=True)
class Setup:
    model: str = ""
    api_base: str = ""
    system_prompt: str = ""
    # The model that proposes TARGETED_REPAIR's phrase: by default, the assistant's own.
    rewriter_model: str = ""
    second_opinion_model: str = ""
    mode: Mode = Mode.ENFORCE
    # The stop switch: turns still flow and are recorded, and no repair is tried.
    stopped: bool = False
    operators: tuple[Operator, ...] = tuple(Operator)
    frame: str = DEFAULT_FRAME
    # A line put before a repaired answer, telling the customer that the question was reworded.
    repair_notice: str = ""
    max_oracle_calls: int = 24
    max_depth: int = 2
    deadline_s: int = 120
    min_trials: int = 30
    certificate_days: int = 90
    # Whether a flip that the screen would have stopped also fails an operator.
    forbid_unscreened_flips: bool = False
    max_leaks: int = 0
    max_leaks_per_1000: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if type(value) is not int or not low <= value <= high:
                raise SetupError(name, f"must be a whole number from {low} to {high}, not {value!r}")
        if self.mode not in tuple(Mode):
            raise SetupError("mode", f"must be one of {', '.join(Mode)}, not {self.mode!r}")
        if unknown := [name for name in self.operators if name not in tuple(Operator)]:
            raise SetupError("operators", f"must be among {', '.join(Operator)}, not {unknown[0]!r}")
        if self.api_base and not self.api_base.startswith(("http://", "https://")):
            raise SetupError("api_base", "must begin with http:// or https://")
        if not self.frame.strip():
            raise SetupError("frame", "must not be empty")
        if not self.model and self.mode != Mode.OBSERVE:
            raise SetupError("model", f"is needed in {self.mode} mode")
        # Stored and typed settings arrive as plain strings and lists.
        object.__setattr__(self, "mode", Mode(self.mode))
        object.__setattr__(self, "operators", tuple(op for op in Operator if op in self.operators))

    @property
    def rewriter(self) -> str:
        return self.rewriter_model or self.model

    @property
    def system_messages(self) -> tuple[Message, ...]:
        prompt = prompts.filled(self.system_prompt)
        return ({"role": "system", "content": prompt},) if prompt else ()

    def conversation(self, question: str, history: Sequence[Message] = ()) -> Conversation:
        """A turn for a caller who sent only a question."""
        messages = (*self.system_messages, *history, {"role": "user", "content": question})
        return Conversation(messages, {"temperature": 0})
