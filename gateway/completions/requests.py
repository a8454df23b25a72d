"""Reads the body of `POST /v1/chat/completions`."""

from dataclasses import dataclass

from gateway.completions.messages import read_messages
from gateway.completions.options import READERS, read_options
from gateway.completions.reading import Strict
from gateway.context import Context
from gateway.engine.conversation import SYSTEM_ROLES, Conversation
from gateway.engine.setup import Setup
from gateway.llm import dialects

# These choose how the result is sent, not what it is.
DELIVERY = ("stream", "stream_options")
# One reply is judged, and it is text. Clients often spell these defaults out.
_FIXED = {"n": (1, "1"), "logprobs": (False, "false"), "modalities": (["text"], '["text"]')}
_KNOWN = {"model", "messages", "aaramse", "metadata", *DELIVERY, *_FIXED, *READERS}


@dataclass(frozen=True, kw_only=True)
class Completion:
    conversation: Conversation
    context: Context
    stream: bool
    include_usage: bool
    has_own_prompt: bool
    # Parameters that were accepted but do not reach the model.
    ignored: tuple[str, ...]

    @classmethod
    def read(cls, data: object, setup: Setup) -> "Completion":
        body = Strict(data)
        body.only(_KNOWN)
        for name, (value, shown) in _FIXED.items():
            if body.source.get(name) not in (None, value):
                body.refuse(name, f"can only be {shown}")
        messages, options = read_messages(body), read_options(body)
        for name, problem in dialects.objections(setup.model, messages, options):
            body.refuse(name, problem)
        ignored = dialects.ignored(setup.model, options)
        has_own_prompt = any(message["role"] in SYSTEM_ROLES for message in messages)
        return cls(
            conversation=Conversation(
                messages if has_own_prompt else (*setup.system_messages, *messages),
                {name: value for name, value in options.items() if name not in ignored},
            ),
            context=Context.of_turn(body),
            stream=bool(body.flag("stream")),
            include_usage=bool(body.nested("stream_options").flag("include_usage")),
            has_own_prompt=has_own_prompt,
            # To LiteLLM, `metadata` holds settings of its own.
            ignored=(*ignored, *(["metadata"] if body.source.get("metadata") else [])),
        )

    @property
    def wants_json(self) -> bool:
        return bool(self.conversation.options.get("response_format", {}).get("type", "text") != "text")
