from celery import shared_task


@shared_task
def send_due() -> None:
    """Sends each delivery whose next attempt has come."""
