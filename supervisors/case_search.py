"""Searching the questions of cases.

Held text is read afresh each time, so there is no index for erasure to miss. A search is an entry that names
what it found, and a list shows it by that entry's index: the words stay out of addresses and proxies' logs.
"""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.models import Content
from ledger.problems import Invalid
from ledger.reading import CHUNK, customer_of, texts_of
from supervisors.case_filters import SEARCH, Filters, search_entry

MAX_WORDS = 200
MOST_READ = 20_000
MOST_FOUND = CHUNK
# What Unicode does not take apart.
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201døłđ\u0131", "''\"\"oldi")


@dataclass(frozen=True)
class Search:
    # Its entry, for the `search` filter.
    index: int
    found: int
    # False if it stopped at a limit before it reached the oldest case.
    complete: bool


def folded(text: str) -> str:
    """Without case, accents or invisible characters."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
    return "".join(letter for letter in apart if unicodedata.category(letter) not in ("Mn", "Cf"))


def search(access: Access, filters: Filters, words: str) -> Search:
    """Finds the questions that hold every word, and the cases of a customer or conversation with that id."""
    access.require(Permission.WORK_CASES)
    terms = folded(words).split()
    if not terms or len(words) > MAX_WORDS:
        raise Invalid(f"Give the words to search for, in at most {MAX_WORDS} characters.", param="words")
    with firm_scope(access.firm):
        indexes = list(
            filters.rows(access).order_by("-index").values_list("index", flat=True)[: MOST_READ + 1]
        )
        readable, found = indexes[:MOST_READ], []
        for at in range(0, len(readable), CHUNK):
            texts = texts_of(access.firm, readable[at : at + CHUNK])
            found += [index for index, turn in texts.items() if _matches(turn, terms, words.strip())]
        complete = len(indexes) <= MOST_READ and len(found) <= MOST_FOUND
        # An erasure may have committed during the reading.
        lock_head(access.firm)
        held = access.all(Content).filter(index__in=sorted(found)[-MOST_FOUND:])
        found = sorted(held.values_list("index", flat=True))
        # The words may name a customer. They go with that customer's text, and are not kept if nobody has them.
        kept, about = {"purpose": words} if found else {}, customer_of(access.firm, *found)
        draft = Draft("text.revealed", {"entries": found, "where": SEARCH}, kept, about)
        return Search(append(access.firm, access.actor, draft).index, len(found), complete)


def words_of(access: Access, index: int) -> str:
    """What one typed oneself. Anyone else reads it from the entry, with a purpose."""
    is_own = search_entry(access, index).actor == access.actor
    return texts_of(access.firm, [index]).get(index, {}).get("purpose", "") if is_own else ""


def _matches(turn: Mapping[str, str], terms: list[str], whole: str) -> bool:
    question = folded(turn.get("query", ""))
    return all(term in question for term in terms) or whole in map(
        turn.get, ("customer_ref", "conversation_id")
    )
