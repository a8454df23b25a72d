"""The end of a restore: gives each log its key back, discloses what may be lost, and verifies it all."""

from dataclasses import dataclass
from pathlib import Path

from aaramse.backups.keys import Keys
from ledger import handover, signer
from ledger.access.authorise import OPERATOR
from ledger.access.models import Firm
from ledger.checkpoints import head_of
from ledger.problems import Unavailable
from ledger.proofs.files import move_durably, write_durably
from ledger.signer_memory import Files, locked_files
from ledger.verification import Verification, verify, verify_and_record


@dataclass(frozen=True)
class Recovered:
    firm: Firm
    found: Verification
    resumed: handover.Handover | None = None


def recover(firm: Firm, keys: Keys, reason: str | None) -> Recovered:
    """With a reason, a log that may have lost signed entries is resumed. Without one, none is."""
    resumed = None
    with locked_files(firm) as files:
        is_copy = not files.current.exists() and files.current.name in keys.signer
        used = _unpacked(keys, files) if is_copy else files
        refusal = signer.sign_with(firm, used)
        # A copy cannot know what was signed after it was made. Going on as if nothing had been would be a fork.
        if reason and (is_copy or refusal):
            try:
                resumed = handover.resume_with(firm, used, OPERATOR, reason)
            except Unavailable:
                return Recovered(firm, verify(firm))
        if is_copy and not head_of(firm).signer_refusal:
            move_durably(used.current, files.current)
    # A failure is not recorded, since that sends mail, and the next step may be to try another backup.
    return Recovered(
        firm, verify(firm) if refusal and not resumed else verify_and_record(firm, OPERATOR), resumed
    )


def _unpacked(keys: Keys, files: Files) -> Files:
    """Under names that the signer does not look for, so that a crash leaves the log refused and not forked."""

    def unpack(path: Path) -> Path:
        aside = path.with_name(f"{path.name}.restored")
        aside.unlink(missing_ok=True)
        if path.name in keys.signer:
            write_durably(aside, keys.signer[path.name])
        return aside

    return Files(unpack(files.current), unpack(files.successor))
