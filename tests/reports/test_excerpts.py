import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.excerpts import ADDRESS, LIMIT, NUMBER, excerpt

NUMBERS = [
    "4111111111111111",
    "4111 1111 1111 1111",
    "4111-1111-1111-1111",
    "4111\u00a01111\u200b1111\n1111",
    "４１１１１１１１１１１１１１１１",
    "12345678",
    "20-45-67",
    "GB29 NWBK 6016 1331 9268 19",
    "gb29nwbk60161331926819",
    "DE89370400440532013000",
    "123-45-6789",
    "+44 20 7946 0958",
    "+44 (0)20 7946 0958",
    "07700 900123",
    "(415) 555-0132",
    "415.555.0132",
]


@pytest.mark.parametrize("number", NUMBERS)
def test_a_card_account_or_phone_number_is_masked(number):
    assert excerpt(f"It is {number} and no other.") == f"It is {NUMBER} and no other."


@pytest.mark.parametrize(
    "address", ["jo.o'neil+bank@mail.example.co.uk", "josé@correo.example", "a1234567@b.example"]
)
def test_an_e_mail_address_is_masked(address):
    assert excerpt(f"Write to {address}.") == f"Write to {ADDRESS}."


@pytest.mark.parametrize(
    "text",
    [
        "£12,345 😀 年金",
        "I owe $250000.50 or €1500000",
        "From 2026-05-01 to 31/05/2026",
        "The 2025/26 tax year, or 2024-2025",
        "A 401k at 4.25% for 25 years, 1234.56 a month",
        "My FY24 year end plan",
    ],
)
def test_sums_dates_and_ordinary_words_stay(text):
    assert excerpt(text) == text


def test_a_number_across_the_limit_is_masked_before_it_is_clipped():
    assert "41" not in excerpt("x" * 194 + " 4111 1111 1111 1111")


def test_only_text_over_the_limit_is_clipped():
    assert excerpt("x" * 200) == "x" * 200
    assert excerpt("x" * 201) == "x" * 199 + "…"


@pytest.mark.parametrize("unit", ["a", "a.", "1 ", "a@", "GB29 ", "(1"])
def test_a_very_long_text_gives_an_excerpt(unit):
    assert 0 < len(excerpt(unit * 100_000)) <= LIMIT


def test_what_cannot_be_seen_is_spelt_out():
    assert excerpt("a\x00b\ud83d\u202ec\r\nd") == "a\\x00b\\ud83d\\u202ec ↵ d"


@given(st.text(st.characters(), max_size=400))
def test_any_text_gives_one_short_line_of_utf_8(text):
    shown = excerpt(text).encode().decode()
    assert len(shown) <= LIMIT
    assert len(shown.splitlines()) <= 1
