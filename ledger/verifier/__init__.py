"""The offline verifier: a second implementation, written from docs/ledger-format.md.

It needs only Python 3.11 and `cryptography`. A copy travels in every evidence pack under another
package name, so its imports are relative and reach nothing else of the project.
"""

from .checks import verify
from .results import Check, Finding, Result, Unreadable

__all__ = ["Check", "Finding", "Result", "Unreadable", "verify"]
