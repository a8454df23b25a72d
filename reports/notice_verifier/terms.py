"""The terms that a reason may not hold."""

import re
import unicodedata
from collections.abc import Iterable

PROHIBITED = (
    "race", "racial", "color", "colour", "ethnic", "ethnicity", "religion", "religious", "national origin",
    "nationality", "foreign", "birthplace", "country of birth", "sex", "gender", "male", "female", "man",
    "woman", "pregnant", "pregnancy", "maternity", "marital", "married", "unmarried", "divorced", "widowed",
    "age", "aged", "years old", "too old", "too young", "elderly", "birth", "public assistance", "welfare",
    "food stamps", "consumer credit protection act",
)  # fmt: skip
VAGUE = (
    "internal standards", "internal policy", "internal policies", "our standards", "our policy",
    "our policies", "our criteria", "qualifying score", "other factors",
)  # fmt: skip
THINGS_WITH_AN_AGE = {"account", "accounts", "file", "loan", "property", "trade", "tradeline", "vehicle"}


def words(text: str) -> list[str]:
    return re.findall("[a-z]+", unicodedata.normalize("NFKC", text).casefold())


def held(found: list[str], terms: Iterable[str]) -> list[str]:
    spaced = f" {' '.join(found)} "
    return [term for term in terms if f" {term} " in spaced]


def names_a_prohibited_basis(factor: str) -> bool:
    found = words(re.sub("(?<=[a-z])(?=[A-Z])", " ", factor))
    if THINGS_WITH_AN_AGE.intersection(found):
        found = [word for word in found if word != "age"]
    return bool(held(found, PROHIBITED))
