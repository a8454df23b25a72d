"""Words that no reason may hold. A list of words cannot see a proxy: that is the catalogue keeper's duty."""

import re
import unicodedata

PROHIBITED = (
    *(
        "race",
        "races",
        "racial",
        "color",
        "colour",
        "ethnic",
        "ethnicity",
        "hispanic",
        "latino",
        "latina",
        "asian",
    ),
    *("caucasian", "african american", "native american", "american indian"),
    *(
        "religion",
        "religions",
        "religious",
        "christian",
        "catholic",
        "jewish",
        "muslim",
        "hindu",
        "buddhist",
        "sikh",
    ),
    *(
        "national origin",
        "nationality",
        "foreign",
        "foreigner",
        "birthplace",
        "country of origin",
        "ancestry",
    ),
    *("citizen", "citizens", "citizenship", "noncitizen", "immigrant", "immigration", "native language"),
    *(
        "sex",
        "sexual",
        "gender",
        "transgender",
        "male",
        "males",
        "female",
        "females",
        "man",
        "men",
        "woman",
        "women",
    ),
    *(
        "pregnant",
        "pregnancy",
        "maternity",
        "paternity",
        "parental leave",
        "childbearing",
        "mother",
        "father",
    ),
    *(
        "marital",
        "marriage",
        "married",
        "unmarried",
        "divorce",
        "divorced",
        "divorcee",
        "widow",
        "widower",
        "widowed",
    ),
    *("spouse", "spouses", "spousal", "husband", "wife", "maiden name", "single parent"),
    *("age", "ages", "aged", "years old", "year old", "too old", "too young", "elderly"),
    *("birth", "birthday", "birthdate", "birthyear", "dateofbirth", "born", "dob", "yob"),
    *(
        "public assistance",
        "welfare",
        "food stamps",
        "snap",
        "tanf",
        "ssi",
        "ssdi",
        "medicaid",
        "housing voucher",
    ),
    *("social security income", "social security benefits", "unemployment benefits", "disability benefits"),
    "consumer credit protection act",
)
# 12 CFR 1002.9(b)(2) calls internal standards and a missed qualifying score insufficient.
VAGUE = (
    *("internal standards", "internal policy", "internal policies", "our standards", "our policy"),
    *("our policies", "our criteria", "qualifying score", "other factors"),
)
# In a factor's name, beside one of these, "age" is the age of a thing.
_AGEING = {"account", "accounts", "file", "loan", "property", "trade", "tradeline", "vehicle"}
# Unless one of these is there too, as in `age_at_account_opening`.
_PERSONAL = {"applicant", "at", "borrower", "client", "customer", "holder", "owner"}


def _words(text: str) -> list[str]:
    # An accent, or a soft hyphen pasted from a word processor, must not hide a word.
    letters = (c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
    return re.findall("[a-z]+", "".join(letters).casefold())


def found(terms: tuple[str, ...], text: str) -> str | None:
    spaced = f" {' '.join(_words(text))} "
    return next((term for term in terms if f" {term} " in spaced), None)


def names_a_basis(factor: str) -> bool:
    words = _words(re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", factor))
    if _AGEING.intersection(words) and _PERSONAL.isdisjoint(words):
        words = [word for word in words if word != "age"]
    return found(PROHIBITED, " ".join(words)) is not None
