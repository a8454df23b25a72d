"""What the gateway adds to an answered question, beside what the LiteLLM proxy adds."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median, quantiles

from aaramse.benchmark import provider
from aaramse.benchmark.client import Client
from aaramse.benchmark.results import Plan, Result, Target, alternate
from aaramse.benchmark.service import Bench, fresh_service
from aaramse.benchmark.traffic import Traffic
from ledger.problems import Unavailable

_READY_WITHIN_S = 180


def measure(plan: Plan) -> Iterator[Result]:
    assert plan.litellm_proxy
    traffic = Traffic(seed=1)

    def times(url: str) -> list[float]:
        """Milliseconds for each question, asked one after another."""
        taken: list[float] = []
        ends_at = time.perf_counter() + plan.seconds
        with closing(Client(url, key)) as client:
            while time.perf_counter() < ends_at or len(taken) < 2:
                body, started = provider.question(traffic), time.perf_counter()
                answer = client.post(provider.PATH, body)
                taken.append((time.perf_counter() - started) * 1000)
                if url == service.url and json.loads(answer)["aaramse"]["decision"] != "passthrough":
                    raise Unavailable("An answered question was not passed through.")
        return taken

    with fresh_service(plan) as service, service.bench.beside(provider.__name__, 0) as model:
        key = service.bench.add_assistant(*provider.options(model))
        with _proxy(service.bench, plan.litellm_proxy, model, key) as proxy:
            sides = [partial(times, url) for url in (model, service.url, proxy)]
            alternate(1, *sides)  # To warm up.
            direct, ours, theirs = alternate(plan.rounds, *sides)
    added, by_proxy = (
        [median(through) - median(alone) for through, alone in zip(side, direct, strict=True)]
        for side in (ours, theirs)
    )
    p95 = {
        f"{name}_p95_ms": quantiles(chain(*side), n=20)[-1]
        for name, side in (("direct", direct), ("gateway", ours), ("proxy", theirs))
    }
    ratio = median(a / b for a, b in zip(added, by_proxy, strict=True))
    yield Result(
        work="Time added to a passthrough",
        unit="ms",
        measured=median(added),
        baseline=median(by_proxy),
        targets=[Target("time added", ratio, "at most", 1)],
        detail={"model": "scripted", "rounds": added, "baseline_rounds": by_proxy, **p95},
    )


@contextmanager
def _proxy(bench: Bench, program: Path, model: str, key: str) -> Iterator[str]:
    """With one model and a master key: no database, no callbacks and no log."""
    upstream = {"model": f"openai/{provider.MODEL}", "api_base": f"{model}/v1", "api_key": "none"}
    settings = {
        "model_list": [{"model_name": provider.MODEL, "litellm_params": upstream}],
        "general_settings": {"master_key": key},
    }
    (config := bench.folder / "proxy.yaml").write_text(json.dumps(settings))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(program), "--config", str(config), "--host", "127.0.0.1", "--port", str(port)]
    offline = dict.fromkeys(("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"), "True")
    env = bench.environment | offline | {"LITELLM_MODE": "PRODUCTION", "LITELLM_LOG": "ERROR"}
    with (
        (log := bench.folder / "proxy.log").open("w") as errors,
        subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        try:
            give_up_at = time.monotonic() + _READY_WITHIN_S
            while not _is_listening(port):
                if process.poll() is not None or time.monotonic() > give_up_at:
                    raise Unavailable(f"The LiteLLM proxy did not start: {log.read_text().strip()[-300:]}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def _is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False
