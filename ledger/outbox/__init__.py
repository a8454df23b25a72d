"""Mail and webhooks that must arrive: queued with the change that needs them, retried, and shown.

A delivery holds ids only. Its `Topic` composes the message at each attempt, so erasure has nothing to do here.

    READY = topics.register(Topic("report.issued", "A report was issued", payload=…, mail=…, ended=…))
    queueing.queue_webhook(webhook, READY, str(report.id), {"schedule": …})
    queueing.queue_mail(firm, READY, str(report.id), ["a@example.org"], authority_id=…)
    queueing.deliveries_of(firm, READY, [str(report.id)])

The wiring must import the module that registers a topic. `endpoints` adds, changes and lists webhooks for whoever
asks: a firm's own for its engineers, an authority's own for its supervisors. `sending.send_now(firm)` does in
this thread what beat and a worker would. `mail.goes_to_folder()` tells a screen that there is no mail server.
"""
