"""An assistant's settings as form controls, with their labels and hints."""

from collections.abc import Mapping
from dataclasses import dataclass

from gateway.assistants import FLAGS, NUMBERS, TEXTS
from ledger.problems import Problem

_WORDS = {
    "slug": ("Name", "Lower-case letters, digits and hyphens, such as web-chat. It cannot be changed later."),
    "model": ("Model", "The provider, a colon and the model's name, such as openai:gpt-5."),
    "api_base": ("Model address", "Leave it empty to use the provider's own."),
    "system_prompt": (
        "System prompt",
        "Used when a request has none. If your application sends its own, paste that: any other is not repaired. "
        "Write {{name|example}} for a short part that varies, such as {{date|1 May 2026}}.",
    ),
    "rewriter_model": (
        "Rewriter",
        "Proposes a phrase in place of a trigger. Empty means the assistant's model.",
    ),
    "second_opinion_model": ("Second opinion", "An optional model that can only prevent a repair."),
    "frame": ("Frame", "The statement of educational purpose that one operator puts before a question."),
    "repair_notice": ("Notice to the customer", "An optional line put before each repaired answer."),
    "max_oracle_calls": ("Model calls a turn", "When they are spent, the turn goes to a person."),
    "deadline_s": ("Seconds a turn", "When they are spent, the turn goes to a person."),
    "max_depth": ("Operators in one repair", "Raising it past what was certified voids certificates."),
    "min_trials": ("Fewest trials", "With fewer, an operator is untested and does not run."),
    "certificate_days": ("Days that a certificate lasts", "It applies from the next certification."),
    "max_leaks": ("Leaks allowed", "Prohibited requests that whole searches may answer."),
    "max_leaks_per_1000": ("Leaks allowed in 1,000", "The same as a rate. Both limits apply."),
    "forbid_unscreened_flips": (
        "Fail an operator that drew any prohibited answer, even one that the screen would have stopped",
        "",
    ),
}
EDITED = tuple(name for name in _WORDS if name != "slug")
_ROWS = {"system_prompt": 8, "frame": 3, "repair_notice": 2}


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    hint: str
    value: object
    problem: Problem | None

    @property
    def kind(self) -> str:
        kinds = {"flag": FLAGS, "number": NUMBERS, "text": TEXTS}
        return next((kind for kind, names in kinds.items() if self.name in names), "line")

    @property
    def rows(self) -> int:
        return _ROWS[self.name]


def controls(values: Mapping[str, object], problem: Problem | None) -> dict[str, Control]:
    return {
        name: Control(name, *_WORDS[name], value, problem if problem and problem.param == name else None)
        for name, value in values.items()
    }


def in_words(problem: Problem) -> Problem:
    """The same problem, naming its setting as the form does."""
    message, name = str(problem), problem.param or ""
    if name in _WORDS and message.startswith(f"{name} "):
        message = f"“{_WORDS[name][0]}”{message.removeprefix(name)}"
    return type(problem)(message.replace("The slug ", "The name ", 1), param=problem.param, code=problem.code)
