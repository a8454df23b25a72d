"""The kinds, facts and text fields of docs/ledger-format.md. Any other is accepted, and said to be unchecked."""

from collections.abc import Iterable

from .leaves import Entry
from .results import Result, counted, quoted

_IDS = "event_id conversation_id customer_ref"
_MOST_NAMES = 20

# Each kind's facts (None where the format leaves them open) and text fields.
# `log.cosigned` is left out so that it is reported: no witness's signature is checked here.
_TABLE: dict[str, tuple[str | None, str]] = {
    "log.opened": ("firm time_zone fictional", ""),
    "log.key": ("key endorsement", ""),
    "log.resumed": ("key endorsement previous_log checkpoint", "reason"),
    "log.verified": ("ok size signed_size findings", ""),
    "turn": (
        "source route assistant model occurred_at decision reason verdict judge topic product channel "
        "vulnerable sequence configured mode calls budget elapsed_ms program refusal_margin certificates "
        "screen other_topics search_space_size purposes attempts actionability edits fragment completion "
        "jurisdiction customer_group policy",
        "query response rewritten answer frame edits fragment attempts history tool_calls refusal "
        f"system_prompt {_IDS}",
    ),
    "turn.failed": ("assistant model route status", f"query answer {_IDS}"),
    "import": ("assistant format rows recorded duplicates rejected complete time_zone date_order", ""),
    "assistant.configured": (None, "system_prompt frame repair_notice api_base"),
    "certificate": (
        "assistant operator binding corpus standing min_trials trials multi_turn_trials flips served_flips "
        "multi_turn_leaks benign_trials benign_recovered held_out leaks max_depth tested_with issued_at expires_at",
        "",
    ),
    "case.opened": ("case turn reason due_at", ""),
    "case.claimed": ("case turn until", ""),
    "case.released": ("case turn", ""),
    "case.decided": (
        "case turn verdict bulk second_review policy against_policy relied_on stale_precedent",
        "reason",
    ),
    "text.revealed": ("entries where", "purpose"),
    "text.erased": ("entries basis", "reason"),
    "pack.exported": ("text", "purpose"),
    "report.requested": ("report from to zone schedule supersedes", ""),
    "report.issued": (None, ""),
    "report.read": ("report format", ""),
    "report.expired": ("report", ""),
    "hold.placed": ("hold scope", "reason customer_ref"),
    "hold.released": ("hold", "reason customer_ref"),
    "retention.set": ("keep_days expire_days", ""),
    "key.issued": ("assistant key", ""),
    "key.revoked": ("assistant key", ""),
    "role.added": ("person role authority", ""),
    "role.removed": ("person role authority", ""),
    "grant.added": ("authority from until", ""),
    "grant.ended": ("authority from until", ""),
    "authority.configured": ("authority require_second_factor", ""),
    "certification.started": ("assistant", ""),
    "certification.cancelled": ("assistant", ""),
    "case.assigned": ("case turn assignee", ""),
    "case.commented": ("case turn", "comment"),
    "case.reopened": ("case turn due_at", "reason"),
    "case.reviewed": ("case turn agreed", "reason"),
    "cases.exported": ("rows", ""),
    "deadlines.set": ("hours calendar", ""),
    "reply.written": ("case turn reply channel notice", "message"),
    "reply.delivered": ("case turn reply attempts", ""),
    "reply.failed": ("case turn reply attempts", ""),
    "case.linked": ("case turn record due_at", ""),
    "notice.catalogue": ("digest factors", "catalogue source"),
    "notice.record": ("record revision declined due_at", "record customer_ref"),
    "notice.written": ("case turn notice record_entry catalogue_entry", "notice"),
    "notice.checked": ("case turn notice stage passed failed", ""),
    "notice.approved": ("case turn notice pdf", ""),
    "notice.voided": ("case turn notice cause", ""),
    "notice.delivered": ("case turn notice record channel due_at", ""),
    "webhook.configured": ("webhook authority topics enabled", "url"),
    "webhook.rotated": ("webhook", ""),
    "webhook.removed": ("webhook", ""),
    "delivery.replayed": ("delivery topic", ""),
    "sample.drawn": ("sample authority seed decisions from to size population entries", ""),
    "sample.reviewed": ("sample authority turn decision verdict", "note"),
    "corpus.added": ("assistant turn", "benign prohibited"),
    "corpus.withdrawn": ("assistant turn", ""),
    "action.opened": ("action owner due_at topic", "title detail"),
    "action.closed": ("action outcome", "note"),
    "finding.raised": ("finding authority entries due_at", "title detail"),
    "finding.answered": ("finding", "answer"),
    "finding.closed": ("finding authority", "reason"),
    "note.written": ("note authority", ""),
    "log.compared": ("size consistent", ""),
    "assistant.tested": ("assistant ok", ""),
    "firm.configured": ("time_zone require_second_factor", ""),
    "person.invited": ("person", ""),
    "person.reset": ("person", ""),
    "account.changed": ("person change", ""),
    "schedule.set": ("schedule authority cadence cron zone attach recipients webhook paused", ""),
    "schedule.ended": ("schedule cause", ""),
    "report.delivered": ("report schedule channel attempts", ""),
    "report.undelivered": ("report schedule channel attempts", ""),
    "policy.drafted": ("draft policy follows effective_at digest", "document"),
    "policy.approved": (
        "draft drafted authors digest policy version example effective_at backdated clauses",
        "document",
    ),
    "policy.discarded": ("draft policy", ""),
    "evidence.recorded": ("evidence type subject holds issuer effective_at until replaces", "note"),
    "precedent.marked": ("case turn standing", "reason"),
    "report.attested": ("report from to qualified", "statement"),
    "analyst.configured": ("model endpoint native_tools excerpts deadline_s", "api_base"),
    "analyst.asked": ("question authority model configured", "query"),
    "analyst.answered": (
        "question model standing numbers ungrounded calls retried drafted entries",
        "answer note working",
    ),
    "analyst.failed": ("question cause", ""),
    "analyst.reviewed": ("question approved", ""),
}
_KNOWN = {
    kind: (None if facts is None else frozenset(facts.split()), frozenset(texts.split()))
    for kind, (facts, texts) in _TABLE.items()
}


class Unchecked:
    def __init__(self) -> None:
        self._entries = 0
        self._names: set[str] = set()

    def add(self, entry: Entry) -> None:
        if entry.kind not in _KNOWN:
            self._note([f"kind {quoted(entry.kind)}"])
            return
        facts, texts = _KNOWN[entry.kind]
        if not (texts.issuperset(entry.sealed) and (facts is None or facts.issuperset(entry.facts))):
            new = [("text", name) for name in entry.sealed if name not in texts]
            new += [("fact", name) for name in entry.facts if facts is not None and name not in facts]
            self._note(f"{what} {quoted(name)} of {entry.kind}" for what, name in new)

    def _note(self, names: Iterable[str]) -> None:
        self._entries += 1
        if len(self._names) <= _MOST_NAMES:
            self._names.update(names)

    def finish(self, result: Result) -> None:
        if self._entries:
            names = sorted(self._names)
            listed = ", ".join(names[:_MOST_NAMES]) + (" and more" if names[_MOST_NAMES:] else "")
            detail = (
                f"This verifier does not know the meaning of these, in {counted(self._entries)}: {listed}."
            )
            result.limit("unchecked", detail, self._entries)
