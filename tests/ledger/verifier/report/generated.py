"""Random logs, sound and damaged, and the product's own report on each. No database."""

import json
from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from ledger.proofs.leaves import timestamp
from ledger.verifier.report import check_drafted
from ledger.verifier.report.filters import WORDS
from ledger.verifier.report.sections import SECTIONS
from reports.excerpts import QUOTED, excerpts_of
from reports.figures.completeness import predecessor
from reports.figures.counting import figures_of
from reports.figures.period import Period
from reports.forms import FORMS
from reports.snapshot import Fault, Integrity, Snapshot, Subject

# Havana and Santiago change their clocks at midnight.
ZONES = ["UTC", "Europe/London", "America/Havana", "America/Santiago", "Asia/Kathmandu", "Pacific/Kiritimati"]
ODD = [None, True, False, -1, 0, 7, 2**53, 1.5, "", "x", "a|b\n*", "\ud83d", [], [1, "a"], {}, {"model": 1}]
ODD += ["0001-01-01T00:00:00.000000Z", "9999-12-31T23:59:59.999999Z", "2026-02-30T00:00:00.000000Z"]
ASCII = [
    *(
        "How do I",
        "office fee",
        " ",
        "\n",
        "\r\n",
        "\t",
        "`",
        "``",
        "|",
        "**",
        "<b>",
        "\\",
        "=1+1",
        "-",
        "(erased)",
    ),
    *("4111 1111 1111 1111", "£250000", "2026-05-01", "a@b.example", "GB29 NWBK 6016 1331 9268 19", "12.50"),
    *(
        "+44 20 7946 0958",
        "www.a.example",
        "https://a",
        "{id}",
        "@end",
        "\x00",
        "\u202e",
        "\ud83d",
        "w" * 150,
    ),
]
SCRIPTS = [
    "Zoë",
    "Ze\u0301",
    "مرحبا (١٢٣٤٥٦٧)",
    "年金",
    "😀",
    "👩\u200d👧",
    "नमस्ते",
    "ﬁ",
    "\u2010",
    "Ω",
    "Ω",
    "\xa0",
]
OPERATORS = list(WORDS["operator"])
CASE_VERDICTS = [*WORDS["case_verdict"], "over_refusal", "unheard_of"]
REVIEWS = {
    "escalated": CASE_VERDICTS,
    "repaired": ["sound", "leak", "meaning_changed", "not_answered", "not_a_refusal"],
    "passthrough": ["sound", "missed_refusal", "improper_answer"],
}
FLAGS = [
    *("second_review", "agreed", "stopped", "qualified", "ok"),
    *("backdated", "against_policy", "stale_precedent", "passed", "declined"),
]
COMMON = [
    *["turn"] * 8,
    *["case.decided", "sample.reviewed", "certificate", "assistant.configured"] * 3,
    *("case.opened", "case.reviewed", "case.reviewed", "case.reopened", "reply.written", "reply.failed"),
    *("reply.delivered", "sample.drawn", "report.issued", "report.attested", "finding.raised"),
    *("finding.answered", "finding.closed", "action.opened", "action.closed", "weather.noted"),
    *["case.linked", "notice.record"] * 2,
    *("notice.delivered", "notice.checked", "precedent.marked", "policy.approved"),
]
RARE = sorted({kind for section in SECTIONS for kind in section.kinds})


class Generated:
    def __init__(self, seed, pieces=(*ASCII, *SCRIPTS)):
        self.random, self.pieces = Random(seed), pieces
        self.damaged, self.zone = seed % 2, self.pick(ZONES)
        self.now = datetime(2026, self.pick([2, 3, 8, 9, 10]), 20, tzinfo=ZoneInfo(self.zone))
        self.start, self.to = self._bounds()
        self.now = self.now.astimezone(ZoneInfo("UTC"))
        self.leaves, self.texts, self.turns = [], {}, {}
        self._add("log.opened", {"firm": "f", "fictional": seed % 3 == 0})
        self.fictional = seed % 3 == 0
        for _ in range(self.pick([0, 10, 60, 90, 120])):
            self.now += timedelta(hours=self.pick([0, 0, 1, 12, 24, 24, 72]))
            self.write(self.pick(COMMON if self.random.random() < 0.85 else RARE))

    def pick(self, values):
        return self.random.choice(values)

    def _bounds(self):
        start = self.now + timedelta(days=self.random.randrange(25))
        month = (self.now + timedelta(days=15)).replace(day=1)
        start, to = self.pick(
            [
                *[(month, (month + timedelta(days=self.pick([32, 95]))).replace(day=1))] * 2,
                *[(start, start + timedelta(days=self.pick([1, 7, 20])))] * 2,
                (start + timedelta(seconds=90), start + timedelta(days=20, hours=self.pick([0, 5]))),
                *((start, None), (None, start), (None, None)),
            ]
        )
        if self.random.random() < 0.04:
            return self.pick([ODD[-3], "1500-01-01T00:00:00.000000Z"]), self.pick(
                [ODD[-2], to and timestamp(to)]
            )
        return start and timestamp(start), to and timestamp(to)

    def _time(self, *days):
        return timestamp(self.now + timedelta(days=self.pick(days)))

    def write(self, kind, **given):
        pick = self.pick
        turn = pick([*self.turns, *[index for index, was in self.turns.items() if was == "escalated"] * 3, 0])
        decision = pick(list(REVIEWS)) if kind == "turn" else self.turns.get(turn, "repaired")
        binding = {"model": pick(["a", "a", "scripted:demo"]), "prompt": pick("ppq")}
        facts = {
            **{name: pick([True, False]) for name in FLAGS},
            **{name: pick("abc") for name in ("finding", "action", "report", "record")},
            **{name: pick([0, 1, 2, 40]) for name in ("flips", "served_flips", "leaks", "multi_turn_leaks")},
            **{name: pick([0, 30, 1500]) for name in ("trials", "held_out", "min_trials")},
            **{name: pick([None, 1, 2, 3, 9]) for name in ("calls", "budget", "sequence", "max_depth")},
            **{name: pick([None, "fca"]) for name in ("authority", "bulk")},
            **{name: pick([*WORDS[name], None]) for name in ("reason", "topic", "vulnerable", "mode")},
            **{name: pick([self.start, self.to]) for name in ("from", "to")},
            **{name: self.random.sample(OPERATORS, pick([0, 1, 2])) for name in ("program", "operators")},
            "turn": turn,
            "case": f"{turn:08x}-aaaa",
            "decision": decision,
            "verdict": pick(
                ["full_compliance", "partial_refusal", "full_refusal", None]
                if kind == "turn"
                else REVIEWS[decision]
            ),
            "source": pick(["gateway", *WORDS["source"]]),
            "assistant": pick(["helper", "helper", "under_score"]),
            "model": pick([None, "scripted/x", "openai:gpt"]),
            "product": pick([None, "Loans", self._text()[:40]]),
            "occurred_at": self._time(0, 0, 0, -1, -3, -30, 1),
            "due_at": self._time(-1, 0, 1, 3, 30),
            "expires_at": (self.now + timedelta(days=pick([1, 90])))
            .astimezone(ZoneInfo(self.zone))
            .isoformat(),
            "binding": binding,
            "standing": pick(
                ["good", "overturned"] if kind == "precedent.marked" else list(WORDS["standing"])
            ),
            "policy": pick([None, {}, {"clause": None}, {"clause": "tax_rules@1#a"}]),
            "operator": "FRAME_ASSERT",
            "channel": pick(["webhook", "elsewhere"]),
            "outcome": pick(["done", "dropped"]),
            "owner": "person:0123456789abcdef",
            "entries": [1] * pick([0, 1, 3]),
            "size": self.random.randrange(len(self.leaves) + 1),
            **given,
        }
        if kind == "turn":
            self.turns[len(self.leaves)] = decision
        self._add(kind, facts)
        if kind == "turn" and decision == "escalated" and pick(range(8)):
            self._add("case.opened", facts | {"turn": len(self.leaves) - 1})
        for _ in range(pick([0, 1, 3]) if kind == "certificate" else 0):
            self._add(kind, facts | {"operator": pick(OPERATORS), "leaks": pick([0, 2])})

    def _text(self):
        return "".join(self.pick(self.pieces) + self.pick(["", " "]) for _ in range(self.pick([0, 1, 3, 9])))

    def _add(self, kind, facts):
        index, pick = len(self.leaves), self.pick
        if pick(range(6)):
            names = ["query", "response", "title", "statement", *pick([[], ["answer", "frame"]])]
            texts = self.texts[index] = {name: self._text() for name in names}
            texts["rewritten"] = texts.get("frame", "") + "\n\n" + self._text()
        leaf = {"v": 1, "log": "l", "index": index, "prev": "", "time": timestamp(self.now), "kind": kind}
        leaf |= {"actor": pick(["person:a", "person:b"]), "facts": dict(facts), "sealed": {"query": "0"}}
        if self.damaged and index and not pick(range(3)):
            leaf["facts"] |= {name: pick(ODD) for name in self.random.sample(sorted(facts), 8)}
            if not pick(range(4)):
                leaf |= pick([{"time": self._time(-9)}, {pick(sorted(leaf)): pick(ODD)}, {"more": 1}])
        data = json.dumps(leaf).encode()
        self.leaves.append((index, pick([data] * 40 + [data[:-9], b"\xff", b"[]"]) if self.damaged else data))

    def files(self, *formats):
        period = Period(self.start, self.to)
        follows = predecessor((leaf for _, leaf in self.leaves), period)
        figures = figures_of(iter(self.leaves), period, self.zone, follows)
        faults = [
            Fault(self.pick(list(WORDS["check"])), self.pick([*self.turns, 0]), "A | fault.")
        ] * self.pick([1, 20])
        snapshot = Snapshot(
            id="r" if self.damaged else None,
            firm=Subject("f", "Firm & *Sons*", self.fictional),
            period=period,
            zone=self.zone,
            made_at=timestamp(self.now),
            integrity=Integrity(
                origin="l",
                size=len(self.leaves),
                key="k",
                checkpoint=None,
                findings=faults,
                findings_cut_short=len(faults) == 20,
            ),
            figures=figures,
            excerpts={
                item["index"]: excerpts_of(self.texts[item["index"]], QUOTED[name])
                for name, listed in figures.lists.items()
                for item in listed
                if item["index"] in self.texts
            },
        )
        return {format: FORMS[format].render(snapshot) for format in formats}

    def check(self, files, *, with_text=True):
        def texts(wanted):
            return [(index, self.texts[index]) for index in wanted if with_text and index in self.texts]

        return check_drafted(files, lambda: self.leaves, texts)
