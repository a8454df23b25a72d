"""The adviser's benchmark, on synthetic worlds. No Django. `benchmark.run` is the way in.

`hidden` makes the worlds, their episodes and the gold, and imports nothing of the adviser. `rendering` turns a
world into the records that `systems` see. `validators` check the generator itself.
"""
