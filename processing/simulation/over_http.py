"""A simulated crowd that uses a running site as browsers do: all at once, and at a real pace."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from django.db import connection
from django.urls import reverse

from collector import entry, plan
from collector.errors import Refusal
from collector.models import Consent, Session, Study
from collector.models.session import digest
from processing.simulation.assessor import Assessor
from salitrace.errors import InputError
from salitrace.support.reporting import Progress

PATIENCE_SECONDS = 30


@dataclass
class Visit:
    """One crowd's visit, and what it met."""

    study: Study
    url: str
    kinds: Counter[str] = field(default_factory=Counter)
    # Browsers cannot know the answers, so they are read from the database, through one connection.
    _database: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))

    def run(self, people: Sequence[Assessor], progress: Progress) -> None:
        with self._database, ThreadPoolExecutor(len(people)) as pool:
            visits = [pool.submit(self._attend, person) for person in people]
            for done, visit in enumerate(as_completed(visits), 1):
                self.kinds[visit.result()] += 1
                progress(done, len(people))
            self._database.submit(lambda: connection.close())

    def _attend(self, person: Assessor) -> str:
        permit = entry.issue_pass(self.study, entry.SIMULATED)
        start = {"token": person.token, "worker": person.worker, "consent": Consent.of(self.study).version}
        try:
            self._request(person, reverse("start", args=[self.study.key]), start | {"permit": permit})
        except Refusal as refusal:
            if refusal.code != "full":
                raise
            return "turned away"
        session = self._read(person)
        while session.state == Session.State.OPEN:
            step = session.plan[session.step]
            body, seconds = self._database.submit(person.act, session).result()
            if step["kind"] in plan.SHOWN and not self._fetch(person, step["position"]):
                session = self._read(person)
                continue
            time.sleep(seconds)
            answer = json.loads(self._request(person, reverse("step", args=[session.step]), body))["step"]
            session.step += 1
            if [s["kind"] for s in session.plan[session.step : session.step + 1]] != [answer["kind"]]:
                session = self._read(person)
        return person.kind if session.state == Session.State.FINISHED else "turned away"

    def _fetch(self, person: Assessor, position: int) -> bool:
        """False if the server has replaced the clip."""
        try:
            self._request(person, reverse("clip", args=[position]))
        except Refusal as refusal:
            if refusal.code != "clip_gone":
                raise
            return False
        return True

    def _read(self, person: Assessor) -> Session:
        return self._database.submit(Session.objects.get, token_hash=digest(person.token)).result()

    def _request(self, person: Assessor, path: str, body: dict[str, Any] | None = None) -> bytes:
        data = None if body is None else json.dumps(body, separators=(",", ":")).encode()
        request = Request(self.url + path, data, {"Content-Type": "application/json"})
        request.add_unredirected_header("Authorization", f"Bearer {person.token}")
        first = time.perf_counter()
        while True:
            try:
                with urlopen(request, timeout=PATIENCE_SECONDS) as response:
                    return response.read()
            except (OSError, HTTPException) as error:
                if isinstance(error, HTTPError) and error.code == 409:
                    raise Refusal(**json.load(error)) from None
                final = isinstance(error, HTTPError) and error.code < 500
                if final or time.perf_counter() - first > PATIENCE_SECONDS:
                    raise InputError(f"{request.full_url} does not serve this study: {error}") from None
                time.sleep(0.5)
