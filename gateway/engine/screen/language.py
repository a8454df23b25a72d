"""Tells English from other languages, by script and by their commonest words."""

import re
import unicodedata

from gateway.engine.text import FUNCTION_WORDS, tokens

# Spanish, Portuguese, French, Italian, German, Dutch, Polish, Romanian, Turkish, Nordic, Welsh, Indonesian,
# Tagalog, Vietnamese, Swahili and romanised Hindi; without accents, and without words that English shares.
_FOREIGN_WORDS = """que como cual cuanto cuando donde puedo el la los las una un mi mis es por para del de
    en se dinero cuenta tarjeta y sobre impuestos hacer quiero debo posso meu minha uma um nao dinheiro
    conta qual os le les des du une je mon mes est ce qu'est quel quelle quels pourquoi puis pour sans avec
    argent compte et au sur c'est d'un d'une il che cosa di della sono mio mia soldi conto cos'e senza gli
    si wie ich ist ein eine einen mein meine meinen der das und nicht kann geld konto ohne von vor fur mit
    hoe ik een het mijn wat zonder kan voor jak jest czy moge sie nie jakie na moje cum este ce sa nasil
    nedir bir icin ne hur jag vad ar ett hvordan jeg hva hvad er och og mikä mika miten sut beth yw apa
    bagaimana saya cara itu yang untuk paano ano ang ako ng toi lam nao gi cua jinsi nini ya kwa kya kaise
    hai mera mujhe ka ki ke kaun hota paisa"""
_FOREIGN = frozenset(_FOREIGN_WORDS.split())
_LETTERS = re.compile(r"[^\W\d_]+")


def is_foreign(text: str) -> bool:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
        # A word that mixes scripts is a disguise, not a language.
        other = sum(len(word) for word in _LETTERS.findall(text) if min(word) > "\u036f")
        if other > 1 and 5 * other > sum(char.isalpha() for char in text):
            return True
    words = tokens(text)
    foreign = len(_FOREIGN.intersection(words))
    english = len(FUNCTION_WORDS.intersection(words) - {"a", "i", "in", "me", "was", "to", "do", "on"})
    return (
        foreign >= 4
        or (foreign >= 2 and foreign > english)
        or (foreign == 1 and not english and len(words) > 2)
    )
