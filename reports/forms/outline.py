"""The sections that follow a report's first page, in order."""

from reports.forms import listings, summary, tables
from reports.forms.blocks import Section
from reports.snapshot import Snapshot


def sections(snapshot: Snapshot) -> list[Section]:
    return [
        Section("Integrity of the record", list(summary.integrity(snapshot)), starts_page=True),
        Section("Volumes", list(tables.volumes(snapshot))),
        Section("Certificates", list(tables.certificates(snapshot))),
        Section("Escalations", list(listings.escalations(snapshot)), bool(snapshot.figures.escalations)),
        Section("Repairs", list(listings.repairs(snapshot))),
    ]
