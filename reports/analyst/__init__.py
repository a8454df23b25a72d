"""The analyst: answers a question in words from a report's figures, and checks each number that it gives.

No Django: `loop` talks to the model in `protocol`'s terms. `evidence` is its tool, which reads `arguments` and
writes a `sheet`. `guard` holds the `claims` in an answer against that sheet's figures. `scripted` is the demo's model.
With Django: `configuring`, `questions`, `answering` (the job), `record`, `copies` (erasure) and `api`.
"""
