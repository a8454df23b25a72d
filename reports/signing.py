"""Signs issued PDFs with the operator's certificate. pyHanko is imported only where there is one."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from ledger import clock
from ledger.problems import Unavailable

if TYPE_CHECKING:
    from pyhanko.sign.signers import SimpleSigner


def signer() -> "SimpleSigner | None":
    """A certificate that cannot be used stops the report: its reader expects a signature."""
    if not settings.PDF_CERTIFICATE:
        return None
    from pyhanko.sign.signers import SimpleSigner

    try:
        bundle = Path(settings.PDF_CERTIFICATE).read_bytes()
    except OSError as error:
        raise _unusable(f"cannot be read: {error.strerror}") from None
    password = settings.PDF_CERTIFICATE_PASSWORD.encode() or None
    try:
        found: SimpleSigner = SimpleSigner.load_pkcs12_data(bundle, other_certs=[], passphrase=password)
    except (AttributeError, TypeError, ValueError):
        raise _unusable(
            "is not a PKCS #12 file with a key and a certificate, or its password is wrong"
        ) from None
    certificate = found.signing_cert
    if not certificate or not certificate.not_valid_before <= clock.now() <= certificate.not_valid_after:
        raise _unusable("has expired, or is not yet valid")
    return found


def signed(pdf: bytes, signer: "SimpleSigner") -> bytes:
    """A PAdES signature over the whole file. It draws nothing, so needs no font that PDF/A would forbid."""
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign.fields import SigSeedSubFilter
    from pyhanko.sign.signers import PdfSignatureMetadata, sign_pdf

    terms = PdfSignatureMetadata(field_name="Issued", subfilter=SigSeedSubFilter.PADES)
    out = io.BytesIO()
    sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), terms, signer, output=out)
    return out.getvalue()


def _unusable(why: str) -> Unavailable:
    return Unavailable(f"The PDF was not signed: AARAMSE_PDF_CERTIFICATE {why}.", code="bad_certificate")
