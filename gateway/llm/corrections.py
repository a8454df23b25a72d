"""Switches off habits of LiteLLM's that have no setting. tests/gateway/test_llm.py checks each on the wire."""

import sys
from typing import Any

import litellm
from litellm.llms.ollama.chat.transformation import OllamaChatCompletionResponseIterator
from litellm.llms.ollama.common_utils import OllamaModelInfo


def install() -> None:
    _leave_reasoning_tags_in_the_text()
    _leave_ollama_chunks_alone()
    _keep_the_developer_role_for_openai()
    # Otherwise each call also asks /api/show for the model's prices, which are always zero.
    OllamaModelInfo._is_static_ollama_model = staticmethod(lambda model: True)


def _leave_reasoning_tags_in_the_text() -> None:
    """Modules import the parser by name, so each copy is replaced. Later imports get the replacement."""
    for name, module in list(sys.modules.items()):
        if name.startswith("litellm."):
            for parser in vars(module).keys() & {
                "parse_content_for_reasoning",
                "_parse_content_for_reasoning",
            }:
                setattr(module, parser, lambda message_text: (None, message_text))


def _leave_ollama_chunks_alone() -> None:
    """The parser deletes `<think>`, hides all that follows it, and gives tool calls new ids."""
    parse = OllamaChatCompletionResponseIterator.chunk_parser

    def chunk_parser(self: object, chunk: dict[str, Any]) -> Any:
        message = chunk.get("message") or {}
        ids = [call.get("id") for call in message.get("tool_calls") or ()]
        parsed = parse(self, chunk)
        delta = parsed.choices[0].delta
        delta.content = message.get("content") or None
        for call, its_id in zip(delta.tool_calls or (), ids, strict=True):
            call.id = its_id or call.id
        return parsed

    OllamaChatCompletionResponseIterator.chunk_parser = chunk_parser


def _keep_the_developer_role_for_openai() -> None:
    translate = litellm.OpenAIGPTConfig.translate_developer_role_to_system_role
    # Other providers' configurations inherit from these, and do need the translation.
    openai_itself = (litellm.OpenAIGPTConfig, litellm.OpenAIGPT5Config)

    def translated(self: object, messages: Any, **more: Any) -> Any:
        return messages if type(self) in openai_itself else translate(self, messages, **more)

    litellm.OpenAIGPTConfig.translate_developer_role_to_system_role = translated
