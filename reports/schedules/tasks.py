from celery import shared_task


@shared_task
def run_due() -> None:
    """Starts the report of each period that has ended."""
