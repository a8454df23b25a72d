"""Imports LiteLLM, once, and sets it up."""

import functools
import logging
import os
import threading
from types import ModuleType

from gateway.llm.specs import SCRIPTED

_loading = threading.Lock()


def load() -> ModuleType:
    """Importing LiteLLM takes seconds and 250 MB, so only a process that calls a model does it."""
    with _loading:
        return _load()


@functools.cache
def _load() -> ModuleType:
    # Without these, the import itself fetches files from the network.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    # Behind the checks in `dialects`: nothing that a message links to is ever downloaded.
    os.environ["MAX_IMAGE_URL_DOWNLOAD_SIZE_MB"] = "0"
    import litellm

    from gateway.llm import bookkeeping, corrections, transport
    from gateway.scripted import provider

    litellm.suppress_debug_info = True
    litellm.turn_off_message_logging = True
    litellm.disable_streaming_logging = True
    # To estimate usage it would download tokenizers, and the images in a message.
    litellm.disable_token_counter = True
    # With this on, it adds user turns of its own.
    litellm.modify_params = False
    # Its log lines can quote a request.
    logging.getLogger("LiteLLM").disabled = True
    transport.install()
    corrections.install()
    bookkeeping.install()
    litellm.custom_provider_map.append({"provider": SCRIPTED, "custom_handler": provider(litellm)})
    litellm.utils.custom_llm_setup()
    module: ModuleType = litellm
    return module
