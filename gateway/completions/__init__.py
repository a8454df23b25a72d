"""The OpenAI-compatible turn: reading a request, taking the turn, and the reply as JSON or as a stream."""
