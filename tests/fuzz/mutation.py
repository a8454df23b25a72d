"""Small changes to a valid sample, so that a reader gets far into it before it meets the odd part.

`chance` is a `random.Random`. One that Hypothesis gives lets it shrink a failure.
"""

import copy
import json
import re
import uuid

ODD_TEXTS = [
    # What Postgres, UTF-8 or a header cannot hold.
    *(
        "",
        " ",
        "\x00",
        "a\x00b",
        "\ud83d",
        "a\r\nb",
        "\x1b[2J",
        "\u2028",
        "\u202e",
        "\ufeff",
        "😀",
        "İß",
        "\x85",
    ),
    # Digits to `isdigit` or `\d`, but perhaps not to `int`; and numbers at each type's edge.
    *("²", "٣", "①", "0", "-1", "1.5", "1e999", "NaN", "2147483648", "9223372036854775808", "9" * 5000),
    *("0001-01-01", "1970-01-01", "9998-12-31", "9999-12-31", "2026-02-30", "٢٠٢٦-٠٥-٠١", "24:00"),
    *(
        "0001-01-01T00:00:00+23:59",
        "9998-12-31T23:59:60-23:59",
        "9999-12-31T23:59:59.999999Z",
        "2026-03-29T01:30",
    ),
    *("Europe", "Pacific/Kiritimati", "../x", "tzdata.zi", "utf-16", "idna", "unicode_escape", "rot13"),
    *("null", "true", "[", "{}", "{0}{value}", "%s%", "\\", "'\"<", "*", "a,b", "a@b", "é@bank.example"),
    *(str(uuid.UUID(int=0)), "x" * 300, "y" * 70_000),
]
ODD_VALUES = [
    *(None, True, False, 0, -1, 1.5, 1e308, 2**31, 2**53, 2**63, 10**30, 10**400),
    *([], [[]], [None], [{}], [0], ["\x00"], {}, {"": None}, {"\ud83d\x00": []}),
]
_MARKS = [
    *"\"'\\,;:|\t\n\r#&*!?%@`=+-_./()[]{}<> ",
    "\n\n",
    "\\u",
    "\\U99999999",
    "\\ud83d",
    "/*",
    "- ",
    ": ",
]
_TOKEN = re.compile(r"\w+|\s+|.", re.S)


def odd(chance):
    return chance.choice(ODD_TEXTS) if chance.randrange(3) else copy.deepcopy(chance.choice(ODD_VALUES))


def of_text(text, chance):
    tokens = _TOKEN.findall(text) or [""]
    at = chance.randrange(len(tokens))
    run = slice(at, at + chance.choice([1, 1, 2, 5]))
    match chance.randrange(7):
        case 0:
            del tokens[run]
        case 1:
            tokens[at] = chance.choice(ODD_TEXTS)
        case 2:
            tokens.insert(at, chance.choice(ODD_TEXTS))
        case 3:
            tokens.insert(at, chance.choice(_MARKS))
        case 4:
            tokens[at] = chance.choice(tokens)
        case 5:
            tokens[run] = [("".join(tokens[run]) * chance.choice([2, 30, 1100]))[:10_000]]
        case 6:
            del tokens[at:]
    return "".join(tokens)


def of_lines(text, chance):
    """A change to one line, or to where it stands."""
    lines = text.split("\n")
    at = chance.randrange(len(lines))
    match chance.randrange(8):
        case 0:
            del lines[at]
        case 1:
            lines.insert(at, chance.choice(lines))
        case 2:
            return "\n".join(lines[:at])
        case _:
            lines[at] = of_text(lines[at], chance)
    return "\n".join(lines)


def of_bytes(data, chance):
    at = chance.randrange(len(data) + 1)
    junk = chance.choice([b"", b"\x00", b"\xff\xff\xff\xff", b"\n", b"9", bytes([chance.randrange(256)])])
    return data[:at] + junk + data[at + chance.choice([0, 1, len(junk), len(junk), len(data)]) :]


def places(value):
    """Each (holder, key) of a tree."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def of_tree(tree, chance):
    """One change, anywhere in a copy of a JSON value."""
    root = [copy.deepcopy(tree)]
    found = list(places(root))
    holder, key = chance.choice(found)
    value, kind = holder[key], chance.randrange(9)
    if kind == 0 and holder is not root:
        del holder[key]
    elif kind == 1 and isinstance(holder, dict):
        holder[chance.choice(ODD_TEXTS)] = holder.pop(key)
    elif kind == 2:
        other, its_key = chance.choice(found)
        holder[key] = copy.deepcopy(other[its_key])
    elif kind == 3:
        holder[key] = value * 2 if isinstance(value, list) else [value]
    elif kind in (4, 5) and isinstance(value, str):
        holder[key] = of_lines(value, chance)
    else:
        holder[key] = odd(chance)
    return root[0]


def several(change, sample, chance):
    for _ in range(chance.choice([1, 1, 2, 3])):
        sample = change(sample, chance)
    return sample


def encoded(text):
    return text.encode("utf-8", "surrogatepass")


def of_file(text, chance):
    """A text file's bytes, now and then in another encoding or with a byte spoilt."""
    text, kind = several(of_lines, text, chance), chance.randrange(12)
    data = text.encode("utf-16", "surrogatepass") if kind == 11 else encoded(text)
    return of_bytes(data, chance) if kind >= 10 else data


def of_json(tree, chance):
    """A JSON file's bytes: well formed but of an odd shape, or with its syntax spoilt."""
    if chance.randrange(4) == 3:
        return of_file(json.dumps(tree, indent=1), chance)
    return json.dumps(several(of_tree, tree, chance)).encode()
