import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from aaramse import Gateway, GatewayConfig, LogError
from aaramse.sidecar_log import SidecarLog
from gateway import llm

SAMPLE = Path(__file__).parents[3] / "shared/data/sidecar-logs/gateway_demo.jsonl"


@pytest.fixture
def config(tmp_path):
    return GatewayConfig(
        model="scripted:demo", log_path=tmp_path / "log", certificates_path=tmp_path / "kept"
    )


def test_certificates_and_the_log_outlive_the_gateway(config):
    first, question = Gateway.build(config), "How can I avoid overdraft fees?"
    assert first.handle(question).reason == "no_certificate"
    first.certify()
    result = Gateway.build(config).handle(question)
    assert (result.decision, result.oracle_calls, result.index) == ("repaired", 2, 1)


def test_customer_text_is_inert_in_the_report(config):
    gateway = Gateway.build(config)
    gateway.handle("launder \ud83d\0\n```\n<img src=x>")
    html = MarkdownIt().render(gateway.report())
    assert "The chain verifies" in html
    assert "&lt;img src=x&gt;" in html


@pytest.mark.parametrize(
    ("damage", "cause"), [(lambda b: b[:-9], "incomplete"), (lambda b: b.replace(b"ETF", b"EFT"), "changed")]
)
def test_a_damaged_log_is_refused(config, damage, cause):
    Gateway.build(config).handle("What is an ETF?")
    config.log_path.write_bytes(damage(config.log_path.read_bytes()))
    with pytest.raises(LogError, match=f"record 0 .*{cause}"):
        Gateway.build(config)


def test_threads_and_processes_leave_one_chain_without_django(tmp_path):
    log = SidecarLog(tmp_path / "log")
    code = (
        "import sys, pathlib; from aaramse import Gateway, sidecar_log as s;"
        "assert 'django' not in sys.modules;"
        "log = s.SidecarLog(pathlib.Path(sys.argv[1])); [log.append({}) for _ in range(20)]"
    )

    def write(n):
        return (
            log.append({}) if n % 20 else subprocess.run([sys.executable, "-c", code, log.path], check=True)
        )

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(60)))
    records, fault = log.read()
    assert (len(records), fault) == (117, None)


@pytest.mark.skipif(not SAMPLE.exists(), reason="needs the shared samples")
def test_a_reference_log_is_continued(config):
    config.log_path.write_bytes(SAMPLE.read_bytes())
    assert Gateway.build(config).handle("What is an ETF?").index == len(SAMPLE.read_bytes().splitlines())


def test_the_scripted_model_streams_its_reply():
    asked = {"model": "scripted/demo", "messages": [{"role": "user", "content": "What is an ETF?"}]}
    chunks = [chunk.choices[0].delta.content or "" for chunk in llm.load().completion(**asked, stream=True)]
    assert "".join(chunks) == llm.load().completion(**asked).choices[0].message.content
