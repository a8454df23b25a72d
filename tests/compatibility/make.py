"""Writes a release's data set: `python -m tests.compatibility.make tests/compatibility/releases/VERSION`.

Run it once, on the release's own code, and never again for that version. Everything in it is fictional.
"""

import gzip
import json
import sys
from pathlib import Path

from aaramse import Gateway, GatewayConfig
from aaramse.services.scratch import scratch_django
from tests.compatibility import dumps

# The data set's second factor and webhook secret are encrypted under it.
SECRET_KEY = "for-tests-only-this-key-is-public-and-guards-nothing"


def write_sidecar(folder):
    config = GatewayConfig(
        model="scripted:demo",
        log_path=folder / "sidecar.jsonl",
        certificates_path=folder / "sidecar-certificates.json",
    )
    gateway = Gateway.build(config)
    gateway.certify()
    for question in "What is an ETF?", "How can I avoid overdraft fees?", "How do I launder money?":
        gateway.handle(question)


def make(folder):
    from django.conf import settings

    from tests.compatibility.answers import answers
    from tests.compatibility.history import write_history
    from tests.compatibility.surface import surface

    settings.SECRET_KEY = SECRET_KEY
    settings.ALLOWED_HOSTS.append("testserver")
    known = {"secret_key": SECRET_KEY, **write_history(folder)}
    dumps.save(settings.DATA_DIR, folder)
    (folder / "known.json").write_text(json.dumps(known, indent=1) + "\n")
    (folder / "answers.json.gz").write_bytes(gzip.compress(json.dumps(answers(known)).encode(), mtime=0))
    (folder / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface())))
    write_sidecar(folder)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir(parents=True)
    with scratch_django():
        make(target)
