"""Beat's scheduler. Rows say what is due, so it needs no memory of its own, and a second beat does no harm."""

from typing import Any

from celery import beat


class Scheduler(beat.Scheduler):
    """Celery's own would send nothing, after the clock steps back, until the clock had caught up."""

    def tick(self, *arguments: Any, **options: Any) -> float:
        now = self.app.now()
        if ahead := [entry for entry in self.schedule.values() if (entry.last_run_at or now) > now]:
            for entry in ahead:
                entry.last_run_at = now
            self.populate_heap()
        return super().tick(*arguments, **options)
