"""The sections that follow a report's first page, in order."""

from reports.forms import listings, summary, tables
from reports.forms.blocks import Section
from reports.snapshot import Snapshot


def sections(snapshot: Snapshot) -> list[Section]:
    figures = snapshot.figures
    # A section with nothing to show does not take a page of its own.
    return [
        Section("Integrity of the record", list(summary.integrity(snapshot)), starts_page=True),
        Section("Volumes", list(tables.volumes(snapshot)), starts_page=bool(figures.volume.turns)),
        Section(
            "Certificates", list(tables.certificates(snapshot)), starts_page=bool(figures.certifications)
        ),
        Section("Escalations", list(listings.escalations(snapshot)), starts_page=bool(figures.escalations)),
        Section("Repairs", list(listings.repairs(snapshot))),
    ]
