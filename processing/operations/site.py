"""The site and its background work on one machine."""

import gc
import socket
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connection, connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from processing.jobs import worker
from salitrace.errors import InputError
from salitrace.support.parallel import cores

_OBJECTS_BETWEEN_COLLECTIONS = 10_000  # Python's 700 is less than one request makes


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}; choose another --port.") from None


class Site(BaseApplication):
    def __init__(self, listener: socket.socket, jobs: int) -> None:
        self.listener, self.jobs = listener, jobs
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener.detach()}",
            "workers": min(cores() + 1, 8),
            # A thread that sends a clip or an archive is busy for as long as the line takes. On PostgreSQL
            # each also has a connection, of which 100 are allowed by default.
            "threads": 64 if connection.vendor == "sqlite" else 8,
            "keepalive": 5,
            "control_socket_disable": True,
            "graceful_timeout": 3,
            "loglevel": "warning",
            "preload_app": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def run(self) -> None:
        (_ArbiterWithWorker if self.jobs else Arbiter)(self).run()

    def load(self) -> Any:
        get_resolver().check()  # loads the views once, before the fork
        connections.close_all()  # a connection must not cross a fork
        application = get_wsgi_application()
        # What is loaded by now lives for ever. Searching it for garbage would stall a request now and then.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return application


class _ArbiterWithWorker(Arbiter):
    """Gunicorn's master process, which keeps the background worker alive beside its own web processes."""

    def start(self) -> None:
        super().start()
        self.background = worker.Child("django", "worker", "--jobs", self.app.jobs)
        self.cfg.set("on_exit", lambda _: self.background.stop())

    def manage_workers(self) -> None:
        """Gunicorn calls this about once a second."""
        super().manage_workers()
        self.background.keep_alive()
