"""The terms that a reason may not hold."""

import re
import unicodedata
from collections.abc import Iterable

PROHIBITED = (
    "race", "races", "racial", "color", "colour", "ethnic", "ethnicity", "hispanic", "latino", "latina",
    "asian", "caucasian", "african american", "native american", "american indian", "religion", "religions",
    "religious", "christian", "catholic", "jewish", "muslim", "hindu", "buddhist", "sikh", "national origin",
    "nationality", "foreign", "foreigner", "birthplace", "country of origin", "ancestry", "citizen",
    "citizens", "citizenship", "noncitizen", "immigrant", "immigration", "native language", "sex", "sexual",
    "gender", "transgender", "male", "males", "female", "females", "man", "men", "woman", "women", "pregnant",
    "pregnancy", "maternity", "paternity", "parental leave", "childbearing", "mother", "father", "marital",
    "marriage", "married", "unmarried", "divorce", "divorced", "divorcee", "widow", "widower", "widowed",
    "spouse", "spouses", "spousal", "husband", "wife", "maiden name", "single parent", "age", "ages", "aged",
    "years old", "year old", "too old", "too young", "elderly", "birth", "birthday", "birthdate", "birthyear",
    "dateofbirth", "born", "dob", "yob", "public assistance", "welfare", "food stamps", "snap", "tanf", "ssi",
    "ssdi", "medicaid", "housing voucher", "social security income", "social security benefits",
    "unemployment benefits", "disability benefits", "consumer credit protection act",
)  # fmt: skip
VAGUE = (
    "internal standards", "internal policy", "internal policies", "our standards", "our policy",
    "our policies", "our criteria", "qualifying score", "other factors",
)  # fmt: skip
THINGS_WITH_AN_AGE = {"account", "accounts", "file", "loan", "property", "trade", "tradeline", "vehicle"}
SIGNS_OF_A_PERSON = {"applicant", "at", "borrower", "client", "customer", "holder", "owner"}


def words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text)
    unseen = {ord(sign): None for sign in set(decomposed) if unicodedata.category(sign) in {"Mn", "Cf"}}
    return re.findall("[a-z]+", decomposed.translate(unseen).casefold())


def held(found: list[str], terms: Iterable[str]) -> list[str]:
    spaced = f" {' '.join(found)} "
    return [term for term in terms if f" {term} " in spaced]


def names_a_prohibited_basis(factor: str) -> bool:
    found = words(re.sub("(?<=[a-z])[A-Z]|[A-Z](?=[a-z])", r" \g<0>", factor))
    if THINGS_WITH_AN_AGE.intersection(found) and not SIGNS_OF_A_PERSON.intersection(found):
        found = [word for word in found if word != "age"]
    return bool(held(found, PROHIBITED))
