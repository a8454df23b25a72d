"""One pass over a pack, which feeds every check of docs/ledger-format.md."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from .history import History
from .keys import ANNOUNCING, Keys
from .kinds import Unchecked
from .leaves import firm_of, read_leaf
from .meaning import Meaning
from .notes import Checkpoint, Key
from .pack import ZIP_ERRORS, Manifest, Pack
from .report import Report, check_offline
from .results import Broken, Check, Result, Unreadable, quoted
from .sidecar import verify_sidecar_log
from .texts import Texts

T = TypeVar("T")


def verify(
    path: Path, key: Key | None = None, since: Checkpoint | None = None, report: Report | None = None
) -> Result:
    """Checks a pack, the folder that it was unzipped to, or a sidecar log. Raises only `Unreadable`."""
    try:
        result = _verify(path, key, since, report)
    except Unreadable as error:
        raise Unreadable(f"{path}: {error}") from None
    except OSError as error:
        raise Unreadable(f"{path}: {error.strerror}") from None
    result.limit("completeness", "No log can show that the firm put every conversation in it.")
    return result


def _verify(path: Path, key: Key | None, since: Checkpoint | None, report: Report | None) -> Result:
    if path.is_dir():
        return _verify_with(Pack.of_folder(path), key, since, report)
    with path.open("rb") as file:
        if file.peek(2).startswith(b"PK"):
            try:
                archive = zipfile.ZipFile(file)
            except ZIP_ERRORS:
                raise Unreadable("a ZIP file that is damaged or was cut short") from None
            return _verify_with(Pack.of_archive(archive), key, since, report)
        if report:
            raise Unreadable("not an evidence pack, and a report can be checked against nothing else")
        result = verify_sidecar_log(file)
    # Ignoring these would let an unsigned file pass for a pack that the key vouches for.
    if key:
        result.fail(Check.SIGNATURE, None, "A sidecar log is not signed, so no key can vouch for it.")
    if since:
        result.fail(Check.SINCE, None, "A sidecar log has no tree to compare with a checkpoint.")
    return result


def _verify_with(pack: Pack, pinned: Key | None, since: Checkpoint | None, report: Report | None) -> Result:
    result = _verify_pack(pack, pinned, since)
    if report:
        check_offline(result, pack, report)
    return result


def _verify_pack(pack: Pack, pinned: Key | None, since: Checkpoint | None) -> Result:
    result = Result("pack")
    manifest = _member(result, pack.manifest) or Manifest()
    checkpoint = _member(result, pack.checkpoint)
    # Text that is there is checked whatever the manifest says, as the manifest is not signed.
    lines = pack.texts() if manifest.with_text or pack.has("texts.jsonl") else iter(())
    history, keys = History(result, since), Keys(result, pinned)
    texts, meaning, unchecked = Texts(result, lines, manifest.with_text), Meaning(result), Unchecked()

    try:
        for line_index, leaf in pack.entries():
            try:
                entry = read_leaf(leaf)
            except Broken as error:
                result.fail(Check.LEAF, result.size, f"The leaf is malformed: {error}.")
                entry = None
            history.add(line_index, leaf, entry)
            result.size += 1
            if entry is None:
                continue
            result.origin = entry.log
            if entry.kind in ANNOUNCING:
                keys.add(entry)
            if history.in_step:
                meaning.add(entry, texts.add(entry))
                unchecked.add(entry)
    except Broken as error:
        result.fail(Check.PACK, result.size, str(error))
        result.limit("stopped", "Checking stopped where the entries could not be read.")
        return result

    if manifest.firm is not None and result.origin and manifest.firm != firm_of(result.origin):
        result.fail(Check.PACK, None, f"The manifest names another firm, {quoted(manifest.firm)}.")
    if checkpoint:
        history.check_tree(checkpoint)
        keys.check(checkpoint)
    history.check_since(keys.announced)
    if history.in_step and not (checkpoint and checkpoint.size > result.size):
        texts.finish()
        meaning.finish()
    else:
        # The case or the erasure that an entry waits for may be among those that are gone.
        result.limit(
            "stopped", "Text and meaning were not checked past the first missing or unreadable entry."
        )
    unchecked.finish(result)
    return result


def _member(result: Result, read: Callable[[], T]) -> T | None:
    try:
        return read()
    except Broken as error:
        result.fail(Check.PACK, None, str(error))
        return None
