"""Mail and webhooks that must arrive: queued with the change that needs them, retried, and shown."""
