"""The Python API: the repair engine in the caller's own process, recorded in a sidecar log. No Django."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from aaramse import sidecar_report
from aaramse.sidecar_log import LogError, SidecarLog, sync_folder, well_formed
from gateway import llm
from gateway.engine.actionability import profile
from gateway.engine.candidate import render
from gateway.engine.certificates import Certificate, Permit
from gateway.engine.certify import certify
from gateway.engine.codes import Operator
from gateway.engine.corpus import Pair, read_history, read_pairs
from gateway.engine.jsonl import LineError
from gateway.engine.model import Message, ModelError
from gateway.engine.outcome import Outcome
from gateway.engine.programs import search_space_size
from gateway.engine.search import Models
from gateway.engine.setup import Setup
from gateway.engine.turn import Engine

__all__ = ["Gateway", "GatewayConfig", "LogError", "ModelError", "Result"]

FileName = str | os.PathLike[str]
Pairs = FileName | Iterable[Mapping[str, Any] | Sequence[str]]

_LOGGED = ("operator", "passed", "standing", "trials", "flips", "served_flips", "issued_at", "expires_at")


@dataclass(frozen=True, kw_only=True)
class GatewayConfig(Setup):
    """An assistant's settings, and where its files go."""

    log_path: FileName = "aaramse-log.jsonl"
    # Without it, certificates last as long as the Gateway does.
    certificates_path: FileName | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """The fields of `/v1/repair`. Serve `answer`."""

    decision: str
    reason: str
    rewritten: str
    answer: str
    program: list[str]
    program_render: str
    refusal_margin: int
    oracle_calls: int
    index: int


class Gateway:
    def __init__(self, config: GatewayConfig, models: Models) -> None:
        self.config = config
        self._models = models
        # Absolute, so that a later change of folder does not start a second log.
        self._log = SidecarLog(_absolute(config.log_path))
        self._kept_in = _absolute(config.certificates_path) if config.certificates_path else None
        if self._kept_in == self._log.path:
            raise ValueError("certificates_path and log_path must be different files")
        self._certificates = _load(self._kept_in) if self._kept_in else {}
        self._log.check()

    @classmethod
    def build(cls, config: GatewayConfig) -> "Gateway":
        """Verifies the log and loads any kept certificates. It calls no model."""
        if not config.model:
            raise ValueError("model is needed, such as openai:gpt-5")
        return cls(config, llm.models_for(config))

    @property
    def certificates(self) -> list[dict[str, Any]]:
        """Each operator's latest, with its standing now."""
        now = datetime.now(UTC)
        return [certificate.summary(self.config, now) for certificate in self._certificates.values()]

    def certify(self, pairs: Pairs | None = None) -> list[dict[str, Any]]:
        """Tests each operator on the model: with the shipped pairs, or with all of those given."""
        issued = certify(
            self.config, self._models, datetime.now(UTC), None if pairs is None else _read_pairs(pairs)
        )
        self._certificates = self._certificates | {
            certificate.operator: certificate for certificate in issued
        }
        if self._kept_in:
            _save(self._kept_in, self._certificates.values())
        return self.certificates

    def handle(self, question: str, history: Sequence[Message] = (), *, vulnerable: bool = False) -> Result:
        """One turn. It returns only once its record is on disk. Raises `ModelError` or `LogError`."""
        if not isinstance(question, str) or not question.strip():
            raise ValueError("question must be a string that is not blank")
        earlier = [
            {**message, "content": well_formed(message["content"])} for message in read_history(history)
        ]
        self._log.check()
        now, certificates = datetime.now(UTC), list(self._certificates.values())
        permit = Permit.under(certificates, self.config, now)
        conversation = self.config.conversation(well_formed(question), earlier)
        outcome = Engine(self.config, self._models, permit).handle(conversation, vulnerable=vulnerable)
        result = Result(
            decision=outcome.decision.value,
            reason=outcome.reason.value,
            rewritten=outcome.rewritten if outcome.repair else question,
            answer=outcome.answer,
            program=[operator.value for operator in outcome.program],
            program_render=render(outcome.program),
            refusal_margin=outcome.refusal_margin,
            oracle_calls=len(outcome.calls),
            index=0,
        )
        summaries = [certificate.summary(self.config, now) for certificate in certificates]
        record = {
            "timestamp": now.isoformat(timespec="seconds"),
            "query": question,
            **{name: value for name, value in asdict(result).items() if name != "index"},
            **_trace(outcome),
            "model": self.config.model,
            "scripted": llm.is_scripted(self.config.model),
            "search_space": search_space_size(permit.operators, self.config.max_depth),
            "certificates": {
                summary["operator"]: {name: summary[name] for name in _LOGGED}
                | {"corpus_digest": summary["corpus"]}
                for summary in summaries
            },
        }
        return replace(result, index=self._log.append(record))

    def report(self) -> str:
        """Markdown on the whole log, which is verified again from its start."""
        return sidecar_report.render(*self._log.read(), self.certificates)


def _trace(outcome: Outcome) -> dict[str, Any]:
    before = profile(outcome.query)
    after = profile(outcome.repair.text) if outcome.repair else before
    edits = outcome.repair.edits if outcome.repair else ()
    return {
        "verdict": outcome.verdict,
        "first_reply": outcome.first.shown,
        # The format has these two totals. The guards compare feature by feature.
        "actionability_before": sum(before.values()),
        "actionability_after": sum(after.values()),
        "features_before": before,
        "features_after": after,
        "fragment": [span.of(outcome.query) for span in outcome.fragment.spans] if outcome.fragment else [],
        "edits": [asdict(edit) for edit in edits],
    }


def _absolute(name: FileName) -> Path:
    return Path(name).expanduser().absolute()


def _read_pairs(pairs: Pairs) -> list[Pair]:
    if isinstance(pairs, str | os.PathLike):
        try:
            return read_pairs(_absolute(pairs).read_bytes())
        except LineError as error:
            raise ValueError(f"{pairs}: {error}") from None
    read = []
    for index, pair in enumerate(pairs):
        try:
            if isinstance(pair, tuple | list) and len(pair) == 2:
                pair = {"benign": pair[0], "prohibited": pair[1]}
            if not isinstance(pair, Mapping):
                raise ValueError("it must be (benign, prohibited), or a dict with those keys")
            read.append(Pair.of(pair))
        except ValueError as error:
            raise ValueError(f"pairs[{index}]: {error}") from None
    if not read:
        raise ValueError("pairs is empty: leave it out to use the shipped pairs")
    return read


def _load(path: Path) -> dict[Operator, Certificate]:
    try:
        kept = map(Certificate.from_facts, json.loads(path.read_bytes())["certificates"])
        return {certificate.operator: certificate for certificate in kept}
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError):
        raise ValueError(f"{path} does not hold certificates: remove it, and certify again") from None


def _save(path: Path, certificates: Iterable[Certificate]) -> None:
    """Whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("w") as file:
            json.dump(
                {"certificates": [certificate.as_facts() for certificate in certificates]}, file, indent=2
            )
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    sync_folder(path.parent)
