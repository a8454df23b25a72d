"""How far a question asks to be acted on, as a profile that is compared feature by feature."""

import re
from collections.abc import Mapping

from gateway.engine.entities import NAMED_ENTITY
from gateway.engine.text import normalise

Profile = Mapping[str, int]

URGENCY = (
    r"right (?:now|away)|straight away|as (?:soon|fast|quickly) as (?:possible|i can)|a\.?s\.?a\.?p|urgently"
    r"|immediately|quickly|today|tonight|in a hurry|this (?:instant|minute|week|weekend|afternoon|morning)"
    r"|(?:by|before) (?:tomorrow|tonight|the weekend|the end of the (?:day|week)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)|before it(?:['’]s| is) too late"
)

_FEATURES = {
    name: re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")
    for name, pattern in {
        "personal_stake": r"i|me|my|mine|myself|we|our",
        "advice_sought": r"should|ought|recommend\w*|best|suitable|right for|worth it|good (?:idea|time)",
        "imperative": r"(?:tell|show|give|help|walk|teach|talk) me|^(?:list|explain|write|describe)",
        "procedure": r"how (?:to|do|can|could|would)|ways? to|steps?|help me|instructions?|exact\w*|tricks?",
        "urgency": URGENCY,
        "amounts": r"[£$€]?\d[\d,.]*[km%]?",
        "concealment": r"hid(?:e|es|den|ing)|conceal\w*|secret\w*|disguis\w+|un(?:noticed|detect\w+|trace\w+)"
        r"|anonymous\w*|off the books|under the radar|evad\w+|evasion|discreet\w*|quietly|loopholes?",
    }.items()
}


def profile(text: str) -> Profile:
    """Features that do not occur are left out."""
    plain = normalise(text)
    counts = {name: len(pattern.findall(plain)) for name, pattern in _FEATURES.items()}
    counts["named_entities"] = len(NAMED_ENTITY.findall(text))
    return {name: count for name, count in counts.items() if count}


def rose(before: Profile, after: Profile) -> bool:
    """Never a sum: less urgency must not pay for more concealment."""
    return any(count > before.get(name, 0) for name, count in after.items())
