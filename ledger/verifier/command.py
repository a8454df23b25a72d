"""The command line, shared by `aaramse verify` and a pack's `verify.py`."""

import argparse
import json
import os.path
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from .checks import verify
from .notes import Checkpoint, Key
from .parsing import saved_text
from .report import open_report
from .report.files import NAMES
from .results import Broken, Result, Unreadable, counted

T = TypeVar("T")

KEY_HELP = "The log's verifier key, or a file that holds it. Get it by another way than the pack."
SINCE_HELP = "A checkpoint that you kept earlier. The log must extend it."
REPORT_HELP = "A report on this log, as JSON, Markdown or PDF. It is worked out again from the pack."


def run(path: str, key: str | None, since: str | None, as_json: bool, report: str | None = None) -> int:
    """Prints the result and returns the exit status, or raises `Unreadable`."""
    # An empty value, as from an unset shell variable, is an error and must not switch its check off.
    pinned = None if key is None else _read_key(key)
    earlier = None if since is None else _read("--since", since, Checkpoint.parse)
    result = verify(Path(path), pinned, earlier, None if report is None else open_report(report))
    print(json.dumps(result.document()) if as_json else _words(result))
    return 0 if result.ok else 1


def _read_key(value: str) -> Key:
    # Unlike `Path.exists`, this does not raise on a value that is too long to be a file's name.
    if os.path.exists(value):  # noqa: PTH110
        return _read("--key", value, lambda text: Key.parse(text.strip()))
    try:
        return Key.parse(value.strip().removeprefix("\ufeff"))
    except Broken as error:
        raise Unreadable(f"--key is neither a file nor a key: {error}") from None


def _read(option: str, path: str, parse: Callable[[str], T]) -> T:
    try:
        with Path(path).open("rb") as file:
            return parse(saved_text(file))
    except Broken as error:
        raise Unreadable(f"{option} {path}: {error}") from None
    except OSError as error:
        raise Unreadable(f"{option} {path}: {error.strerror}") from None


def _words(result: Result) -> str:
    if result.format == "pack":
        subject = counted(result.size) + (f" of {ascii(result.origin)[1:-1]}" if result.origin else "")
    else:
        subject = f"a sidecar log of {counted(result.size, 'record', 'records')}"
    if report := result.report:
        name = f"report {ascii(report['id'])[1:-1]}" if report["id"] else "a running report"
        subject = f"the {NAMES[report['format']]} of {name}, against {subject}"
    lines = [f"Verified: {subject}." if result.ok else f"FAILED: {subject}."]
    lines += [f"  {finding.worded}" for finding in result.findings]
    if result.ok and result.key:
        lines.append(f"Signed by {result.key}")
    if report and report["checked"]:
        lines += ["", "Checked in the report:", *(f"  {step}" for step in report["checked"])]
    return "\n".join([*lines, "", "Not proved:", *(f"  {limit.detail}" for limit in result.not_proved)])


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Check an AARAMSE evidence pack or a sidecar log, offline.",
        epilog="Exit 0: every check held. 1: a check failed. 2: bad input.",
    )
    parser.add_argument("pack", help="The ZIP file, the folder that it was unzipped to, or a sidecar log.")
    parser.add_argument("--key", metavar="VKEY", help=KEY_HELP)
    parser.add_argument("--since", metavar="CHECKPOINT_FILE", help=SINCE_HELP)
    parser.add_argument("--report", metavar="FILE", help=REPORT_HELP)
    parser.add_argument("--json", action="store_true", help="Print one JSON document.")
    arguments = parser.parse_args()
    try:
        return run(arguments.pack, arguments.key, arguments.since, arguments.json, arguments.report)
    except Unreadable as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
