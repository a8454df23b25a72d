"""Words that no reason may hold. A list of words cannot see a proxy: that is the catalogue keeper's duty."""

import re
import unicodedata

PROHIBITED = (
    *("race", "racial", "color", "colour", "ethnic", "ethnicity"),
    *("religion", "religious"),
    *("national origin", "nationality", "foreign", "birthplace", "country of birth"),
    *("sex", "gender", "male", "female", "man", "woman", "pregnant", "pregnancy", "maternity"),
    *("marital", "married", "unmarried", "divorced", "widowed"),
    *("age", "aged", "years old", "too old", "too young", "elderly", "birth"),
    *("public assistance", "welfare", "food stamps"),
    "consumer credit protection act",
)
# 12 CFR 1002.9(b)(2) calls internal standards and a missed qualifying score insufficient.
VAGUE = (
    *("internal standards", "internal policy", "internal policies", "our standards", "our policy"),
    *("our policies", "our criteria", "qualifying score", "other factors"),
)
# In a factor's name, beside one of these, "age" is the age of a thing.
_AGEING = {"account", "accounts", "file", "loan", "property", "trade", "tradeline", "vehicle"}


def _words(text: str) -> list[str]:
    return re.findall("[a-z]+", unicodedata.normalize("NFKC", text).casefold())


def found(terms: tuple[str, ...], text: str) -> str | None:
    spaced = f" {' '.join(_words(text))} "
    return next((term for term in terms if f" {term} " in spaced), None)


def names_a_basis(factor: str) -> bool:
    words = _words(re.sub("(?<=[a-z])(?=[A-Z])", " ", factor))
    if _AGEING.intersection(words):
        words = [word for word in words if word != "age"]
    return found(PROHIBITED, " ".join(words)) is not None
