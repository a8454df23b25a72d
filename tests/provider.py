"""A scripted model provider on loopback. It speaks three wire formats, plain and streamed, and keeps every request."""

import json
import re
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gateway.engine.conversation import text_of
from gateway.scripted import reply_to

WIRES = ("openai", "anthropic", "ollama")
MODELS = {"openai": "openai:gpt-4o", "anthropic": "anthropic:claude-sonnet-4-5", "ollama": "test-bank:1b"}
PROMPT_TOKENS, COMPLETION_TOKENS = 11, 7


@dataclass
class Say:
    """One reply."""

    text: str | None = None
    finish: str = "stop"
    refusal: str | None = None
    # (id, name, arguments as JSON text)
    calls: tuple = ()
    status: int = 200
    error: dict = field(default_factory=dict)
    # The reply waits for this. A stream first sends `gate_after` pieces of its text.
    gate: threading.Event | None = None
    gate_after: int = 0
    # What follows the text in place of a proper end: "cut", "silence" (a clean close), "error" or "trickle".
    fault: str = ""

    @property
    def pieces(self):
        return re.findall(r"\s+|\S+\s*", self.text or "")


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict

    @property
    def messages(self):
        """As (role, text), with Anthropic's separate system prompt first."""
        system = [{"role": "system", "content": self.body["system"]}] if "system" in self.body else []
        return [(message["role"], text_of(message)) for message in (*system, *self.body["messages"])]

    @property
    def question(self):
        return [text for role, text in self.messages if role == "user"][-1]


def _event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


class OpenAI:
    media_type, keep_alive = "text/event-stream", ": waiting\n\n"
    usage = {
        "prompt_tokens": PROMPT_TOKENS,
        "completion_tokens": COMPLETION_TOKENS,
        "total_tokens": PROMPT_TOKENS + COMPLETION_TOKENS,
    }

    def __init__(self, say, body):
        self.say, self.body = say, body
        self.head = {"id": "chatcmpl-1", "created": 1, "model": body["model"]}

    def failure(self):
        return {"error": {"message": "It failed.", "type": "error", "code": None} | self.say.error}

    def failure_event(self):
        return _event(self.failure())

    def whole(self):
        say = self.say
        message = {"role": "assistant", "content": say.text, "refusal": say.refusal}
        if say.calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
                for id, name, arguments in say.calls
            ]
        choice = {"index": 0, "message": message, "finish_reason": say.finish}
        return self.head | {"object": "chat.completion", "choices": [choice], "usage": self.usage}

    def _chunk(self, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return _event(self.head | {"object": "chat.completion.chunk", "choices": [choice]})

    def opening(self):
        yield self._chunk({"role": "assistant", "content": None if self.say.text is None else ""})

    def piece(self, text):
        return self._chunk({"content": text})

    def ending(self):
        for word in re.findall(r"\S+\s*", self.say.refusal or ""):
            yield self._chunk({"refusal": word})
        for index, (id, name, arguments) in enumerate(self.say.calls):
            call = {"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": ""}}
            yield self._chunk({"tool_calls": [call]})
            for half in (arguments[:5], arguments[5:]):
                yield self._chunk({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
        yield self._chunk({}, self.say.finish)
        if self.body.get("stream_options", {}).get("include_usage"):
            yield _event(self.head | {"object": "chat.completion.chunk", "choices": [], "usage": self.usage})
        yield "data: [DONE]\n\n"


class Anthropic(OpenAI):
    keep_alive = _event({"type": "ping"}, "ping")
    usage = {"input_tokens": PROMPT_TOKENS, "output_tokens": COMPLETION_TOKENS}
    reasons = {
        "stop": "end_turn",
        "length": "max_tokens",
        "tool_calls": "tool_use",
        "content_filter": "refusal",
    }

    def failure(self):
        return {"type": "error", "error": {"type": "api_error", "message": "It failed."} | self.say.error}

    def failure_event(self):
        return _event(self.failure(), "error")

    def _message(self, content, reason):
        head = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.body["model"]}
        return head | {"content": content, "stop_reason": reason, "stop_sequence": None, "usage": self.usage}

    def whole(self):
        blocks = [{"type": "text", "text": self.say.text}] if self.say.text else []
        for id, name, arguments in self.say.calls:
            blocks.append({"type": "tool_use", "id": id, "name": name, "input": json.loads(arguments)})
        return self._message(blocks, self.reasons[self.say.finish])

    def _event(self, kind, **data):
        return _event({"type": kind, **data}, kind)

    def opening(self):
        yield self._event("message_start", message=self._message([], None))
        if self.say.text:
            yield self._event("content_block_start", index=0, content_block={"type": "text", "text": ""})

    def piece(self, text):
        return self._event("content_block_delta", index=0, delta={"type": "text_delta", "text": text})

    def ending(self):
        if self.say.text:
            yield self._event("content_block_stop", index=0)
        for index, (id, name, arguments) in enumerate(self.say.calls, start=bool(self.say.text)):
            block = {"type": "tool_use", "id": id, "name": name, "input": {}}
            yield self._event("content_block_start", index=index, content_block=block)
            for half in (arguments[:5], arguments[5:]):
                delta = {"type": "input_json_delta", "partial_json": half}
                yield self._event("content_block_delta", index=index, delta=delta)
            yield self._event("content_block_stop", index=index)
        delta = {"stop_reason": self.reasons[self.say.finish], "stop_sequence": None}
        yield self._event("message_delta", delta=delta, usage={"output_tokens": COMPLETION_TOKENS})
        yield self._event("message_stop")


class Ollama(OpenAI):
    media_type, keep_alive = "application/x-ndjson", "\n"

    def failure(self):
        return {"error": self.say.error.get("message", "It failed.")}

    def failure_event(self):
        return json.dumps(self.failure()) + "\n"

    def _line(self, text, calls=(), done=False):
        message = {"role": "assistant", "content": text}
        if calls:
            message["tool_calls"] = [
                {"id": id, "function": {"name": name, "arguments": json.loads(arguments)}}
                for id, name, arguments in calls
            ]
        line = {"model": self.body["model"], "created_at": "2026-05-01T09:30:00Z", "message": message}
        counts = {"prompt_eval_count": PROMPT_TOKENS, "eval_count": COMPLETION_TOKENS}
        reason = "length" if self.say.finish == "length" else "stop"
        return line | {"done": done} | ({"done_reason": reason, **counts} if done else {})

    def whole(self):
        return self._line(self.say.text or "", self.say.calls, done=True)

    def opening(self):
        return ()

    def piece(self, text):
        return json.dumps(self._line(text)) + "\n"

    def ending(self):
        for call in self.say.calls:
            yield json.dumps(self._line("", [call])) + "\n"
        yield json.dumps(self._line("", done=True)) + "\n"


_FORMATS = {"/v1/chat/completions": OpenAI, "/v1/messages": Anthropic, "/api/chat": Ollama}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = Seen(self.path, dict(self.headers), json.loads(raw or "{}"))
        self.server.requests.append(seen)
        if self.path not in _FORMATS:
            return self.send_error(404)
        say = self.server.next_reply(seen)
        wire = _FORMATS[self.path](say, seen.body)
        streams = say.status == 200 and seen.body.get("stream")
        if say.gate and not (streams and say.gate_after):
            say.gate.wait(120)
        self.send_response(say.status)
        self.send_header("Content-Type", wire.media_type if streams else "application/json")
        self.send_header("Transfer-Encoding", "chunked")
        if say.status == 429:
            self.send_header("Retry-After", "7")
        self.end_headers()
        for part in self._stream(say, wire) if streams else self._plain(say, wire):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(part.encode()), part.encode()))
        if say.fault == "cut":
            self.close_connection = True
            return None
        return self.wfile.write(b"0\r\n\r\n")

    do_GET = do_HEAD = do_POST

    def _plain(self, say, wire):
        yield from self._trickle(say, " ")
        yield json.dumps(wire.whole() if say.status == 200 else wire.failure())

    def _stream(self, say, wire):
        yield from wire.opening()
        for sent, piece in enumerate(say.pieces, start=1):
            yield wire.piece(piece)
            if sent == say.gate_after:
                say.gate.wait(120)
        yield from self._trickle(say, wire.keep_alive)
        if say.fault == "error":
            yield wire.failure_event()
        if not say.fault:
            yield from wire.ending()

    def _trickle(self, say, filler):
        while say.fault == "trickle" and not self.server.closed.wait(0.1):
            yield filler


class Provider(ThreadingHTTPServer):
    """Gives the replies that `will` queued, and after those whatever `scripted:demo` would say."""

    request_queue_size = 1024

    def __init__(self, wire="openai"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.wire = wire
        self.url = f"http://127.0.0.1:{self.server_port}"
        # For `cast.configure`.
        self.settings = {"model": MODELS[wire], "api_base": self.url + ("/v1" if wire == "openai" else "")}
        self.requests = []
        self.closed = threading.Event()
        self._queued = deque()

    def will(self, *replies):
        self._queued.extend(Say(reply) if isinstance(reply, str) else reply for reply in replies)

    def next_reply(self, seen):
        try:
            return self._queued.popleft()
        except IndexError:
            return Say(reply_to([{"role": role, "content": text} for role, text in seen.messages]))

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()
