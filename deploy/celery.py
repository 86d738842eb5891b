import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deploy.settings")

app = Celery("salitrace", broker=settings.BROKER_URL, include=["processing.tasks"])
# The database holds the state of work, and lost messages are sent again from it. So nothing here
# acknowledges late, and nothing waits for a broker that is down.
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0},
)
