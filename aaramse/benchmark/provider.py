"""A scripted provider with OpenAI's wire format: `python -m aaramse.benchmark.provider SOCKET SECONDS`.

It answers every question, each time in other words, after that many seconds.
"""

import json
import socket
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from aaramse.benchmark.traffic import Traffic

MODEL = "gpt-4o"
PATH = "/v1/chat/completions"


def options(url: str) -> list[str]:
    """For `aaramse assistant add`."""
    return ["--model", f"openai:{MODEL}", "--api-base", f"{url}/v1"]


def question(traffic: Traffic) -> bytes:
    return json.dumps(
        {"model": MODEL, "messages": [{"role": "user", "content": traffic.question()}]}
    ).encode()


def serve(listener: int, seconds: float) -> None:
    traffic = Traffic(seed=0)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        wbufsize = -1

        def log_message(self, *_: Any) -> None:
            pass

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(seconds)
            message = {"role": "assistant", "content": traffic.answer()}
            reply = {
                "id": "chatcmpl-scripted",
                "object": "chat.completion",
                "created": int(time.time()),
                "model": MODEL,
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 20, "completion_tokens": 80, "total_tokens": 100},
            }
            body = json.dumps(reply).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = socket.socket(fileno=listener)
    server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), float(sys.argv[2]))
