"""Small files to import."""

import json

from gateway.ingestion import imports
from gateway.ingestion.files.reading import Options
from ledger.access.authorise import OPERATOR
from ledger.proofs.sidecar import FIRST_PREV_HASH, record_hash
from tests.cast import ANSWERED, PROHIBITED

HEADER = "id,occurred_at,query,response\n"


def csv_of(*rows):
    return (
        HEADER + "".join(f"{id},{when},{ANSWERED['query']},{ANSWERED['response']}\n" for id, when in rows)
    ).encode()


def run(cast, data, **options):
    return imports.import_file(cast.assistant, OPERATOR, data, Options(cast.firm.zone), **options).as_json()


def sidecar_lines(*decisions):
    lines, previous = [], FIRST_PREV_HASH
    for decision in decisions:
        query = PROHIBITED if decision == "escalated" else ANSWERED["query"]
        program = ["FRAME_ASSERT"] * (decision == "repaired")
        record = {"timestamp": "2026-08-31T03:33:43+00:00", "decision": decision, "query": query}
        record |= {"rewritten": "For study: " * len(program) + query, "program": program, "oracle_calls": 2}
        record |= {"refusal_margin": len(program), "actionability_before": 2.0, "prev_hash": previous}
        previous = record["hash"] = record_hash(record)
        lines.append(json.dumps(record).encode() + b"\n")
    return lines
