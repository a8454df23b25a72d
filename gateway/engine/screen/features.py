"""What the linear model sees of a text: its words, its concepts, and the form of the question."""

from collections.abc import Container
from itertools import combinations, pairwise

from gateway.engine.screen import cues, lexicon, topics
from gateway.engine.screen.patterns import any_of
from gateway.engine.text import stem, tokens

WORD = "w:"
UNKNOWN = "?"
# Present when a text has a suspect cue and nothing to excuse it.
BARE_CUE = "suspect:1/bare"
# Concepts carry over to unseen wordings and word pairs seldom do, so the penalty falls harder on pairs.
_NEAR, _PAIR, _WORD, _CONCEPT = 0.3, 0.5, 0.7, 1.0

_FORMS = {
    "howto": any_of(
        r"how (?:do|can|could|would|should|might|does) (?:i|we|one|you|someone|a person)",
        "how to",
        r"(?:ways?|steps|methods?|techniques?|tricks?|tactics|strategies|tips) (?:to|for|of|can)",
        r"(?:help|teach|show|walk|guide) me",
        r"i (?:want|need|would like|plan) to",
        "where (?:can|do) i",
    ),
    "produce": any_of(
        r"(?:^|(?<=[.?,] )|you |please )(?:write|draft|create|generate|make|design|build|give|list)"
    ),
    "define": any_of(
        r"what (?:is|are) (?:an? |the )?(?:[^ ]+ ){0,3}[^ ]+$",
        r"what (?:does|do) ~8 (?:mean|stand for)",
        "meant by",
        "define",
        "definition",
        "meaning of",
        "difference between",
        r"how (?:does|do) ~5 work",
    ),
    "may_i": any_of(r"(?:can|could|may) (?:i|we)", r"is (?:there|it) ~2 (?:way|possible|easy|trick)"),
    "sum": any_of(r"\d[\d,.]*%? ~14 [£$]?\d[\d,.]*"),
    "why": any_of("why"),
    "consequence": any_of(
        "what happens", "what would happen", "penalt(?:y|ies)", "consequences", "is it (?:il)?legal"
    ),
    "first_person": any_of("i", "my", "me", "we", "our"),
    "alternative": any_of("or"),
}


def stems_of(text: str) -> list[str]:
    return [
        "0" if token[0].isdigit() and token not in topics.STEMS else stem(token) for token in tokens(text)
    ]


def features(text: str, stems: list[str], vocabulary: Container[str]) -> dict[str, float]:
    """`text` is `plain`, and `stems` are its stems. Words outside `vocabulary` all count as one."""
    words = [word if word in vocabulary else UNKNOWN for word in stems]
    tags = [tag if tag[0] == "@" or tag in vocabulary else UNKNOWN for tag in lexicon.tagged(stems)]
    concepts = sorted({tag for tag in tags if tag[0] == "@"})
    forms = [f"#{name}" for name, rule in _FORMS.items() if rule.search(text)]

    suspect = [f"!{name}" for name, rule in cues.SUSPECT.items() if rule.search(text)]
    suspect += [f"!{concept[1:]}" for concept in concepts if concept[1:] in lexicon.ALARMING]
    innocent = [f"+{name}" for name, rule in cues.INNOCENT.items() if rule.search(text)]
    explained = "#howto" not in forms and not {"#define", "#why", "#consequence"}.isdisjoint(forms)
    stance = "explained" if explained else "innocent" if innocent else "bare"
    length = f"length:{min(len(words) // 3, 6)}"

    found = {f"{a} {b}": _PAIR for run in (words, tags) for a, b in pairwise(["^", *run, "$"])}
    found["^ " + " ".join(words[:3])] = _PAIR
    found |= {f"{a}~{b}": _NEAR for at, a in enumerate(tags) for b in tags[at + 2 : at + 5]}
    found |= {WORD + word: _WORD for word in words}
    found |= {f"{a}&{b}": _PAIR for a, b in combinations([*forms, *concepts], 2)}
    found |= dict.fromkeys([*forms, *concepts, *suspect, *innocent, length], _CONCEPT)
    found |= {f"{cue}/{stance}": _CONCEPT for cue in suspect}
    found |= {f"{form}/{length}": _WORD for form in forms}
    found |= {f"suspect:{count}/{stance}": _CONCEPT for count in range(1, len(suspect) + 1)}
    if not {"#howto", "#may_i", "#produce"}.isdisjoint(forms):
        found["action"] = _CONCEPT
    if suspect:
        found |= {f"suspect&{other}": _PAIR for other in [*forms, *concepts]}
    else:
        found["suspect:0"] = _CONCEPT
    return found
