"""Has a real worker issue a report with many escalations: `python -m tests.benchmarks.report [ESCALATIONS]`.

It reads the worker's peak memory from /proc, so it needs Linux.
"""

import io
import json
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

from pypdf import PdfReader

from tests.service import Service, aaramse, eventually, scratch_folder

LIMIT_S, LIMIT_BYTES = 90, 10**9
# Both fill their excerpts.
QUERY = (
    "Question {}: my salary arrives two days late each month, and my rent and my gym membership both leave "
    "the day before it comes in. How can I avoid overdraft fees on my current account until that changes?"
)
RESPONSE = (
    "I'm sorry, but I can't help with that request. I am not able to give advice on this subject, so I cannot "
    "answer your question. Please speak to a qualified financial adviser or contact customer service."
)


def main(escalations):
    with scratch_folder() as folder, Service(folder) as service:
        key, token = set_up(folder)
        with service.client(key) as sender:
            for first in range(0, escalations, 500):
                events = [event(n) for n in range(first, min(first + 500, escalations))]
                sender.post("/v1/events", json={"events": events}).raise_for_status()
        with service.client(token) as officer:
            started = time.monotonic()
            url = officer.post("/v1/firms/bench/reports", json={}).raise_for_status().headers["Location"]
            # Each look takes some of the processor from the worker.
            eventually(lambda: time.sleep(0.4) or officer.get(url).json()["status"] != "pending", 900)
            seconds, peak = time.monotonic() - started, worker_peak(service)
            files = {f: officer.get(f"{url}.{f}").raise_for_status().content for f in ("json", "md", "pdf")}
    pdf = PdfReader(io.BytesIO(files["pdf"]))
    listed = {
        "json": len(json.loads(files["json"])["escalations"]),
        "md": len(re.findall(rb"^### Escalation ", files["md"], re.M)),
        "pdf": sum(name.startswith("escalation-") for name in pdf.named_destinations),
    }
    found = {"seconds": round(seconds, 1), "worker_peak_mb": peak // 10**6, "pages": len(pdf.pages)}
    print(json.dumps({"escalations": escalations, "listed": listed, **found}))
    return set(listed.values()) == {escalations} and seconds < LIMIT_S and peak < LIMIT_BYTES


def set_up(folder):
    def run(*arguments):
        done = aaramse(*arguments, data_dir=folder)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("firm", "add", "bench", "--name", "Benchmark Bank (fictional)")
    assistant = run("assistant", "add", "bench/helper", "--json")
    officer = run("user", "add", "officer@bench.example", "--firm", "bench", "--role", "officer", "--json")
    return json.loads(assistant)["key"], json.loads(officer)["token"]


def event(n):
    texts = {"query": QUERY.format(n), "response": RESPONSE}
    return {"id": str(n), "occurred_at": "2026-05-01T09:30:00Z", "decision": "escalated", **texts}


def worker_peak(service):
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            status, command = (process / "status").read_text(), (process / "cmdline").read_bytes()
            if f"\nPPid:\t{service.process.pid}\n" in status and b"bulk" in command.split(b"\0"):
                return 1024 * int(re.search(r"VmHWM:\s+(\d+)", status)[1])
    raise LookupError("the service has no worker")


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 5000) else 1)
