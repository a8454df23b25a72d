"""The HTTP routes that an assistant calls with its key."""
