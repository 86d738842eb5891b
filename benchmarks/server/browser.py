"""A simulated browser that makes every request of a session, at a real pace.

It shares the cores with the server, so it must cost little: one event loop, and tracks from stock.
"""

import asyncio
import secrets
import time
from dataclasses import dataclass, field
from typing import Any

import msgspec

from benchmarks.server import load
from benchmarks.server.study import SCREEN, Tracks
from collector import plan
from collector.models import Consent, Session, Study
from collector.models.session import digest
from collector.screening import reaction, sound
from processing.simulation.assessor import wire

_KEPT_SECONDS = 4  # as nginx keeps a connection to the server
_PATIENCE_SECONDS = 30
_CLICK_SECONDS = 2


class Failure(Exception):
    """A request was refused, or went unanswered."""


@dataclass
class Line:
    """The connections to the site that all browsers share, and what they met."""

    port: int
    asks_for_clips: bool  # or else they count as sent, as if another server had answered for them
    latencies: list[tuple[float, float]] = field(default_factory=list)  # when a request began, and seconds
    acknowledged: list[tuple[int, int]] = field(default_factory=list)  # session and clip
    _idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter, float]] = field(default_factory=list)

    async def send(self, request: bytes) -> bytes:
        start = time.monotonic()
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                reader, writer = await self._connection()
                writer.write(request)
                head = await reader.readuntil(b"\r\n\r\n")
                self.latencies.append((start, time.monotonic() - start))
                body = await _body(reader, head)
        except (OSError, EOFError) as error:
            raise Failure(repr(error)) from error
        self._idle.append((reader, writer, time.monotonic()))
        if not head.startswith(b"HTTP/1.1 200"):
            raise Failure(head[:12], body)
        return body

    async def _connection(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        while self._idle:
            reader, writer, since = self._idle.pop()
            if time.monotonic() - since < _KEPT_SECONDS:
                return reader, writer
            writer.close()
        return await asyncio.open_connection("127.0.0.1", self.port, limit=1 << 20)


def positions(steps: list[dict]) -> list[int]:
    return [step["position"] for step in steps if step["kind"] in plan.SHOWN]


async def _body(reader: asyncio.StreamReader, head: bytes) -> bytes:
    if length := load.LENGTH.search(head):
        return await reader.readexactly(int(length[1]))
    body = b""
    while size := int(await reader.readline(), 16):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readline()
    return body


@dataclass
class Browser:
    study: Study
    line: Line
    tracks: Tracks
    token: str = field(default_factory=lambda: secrets.token_hex(16))

    async def arrive(self) -> None:
        await self._get(f"{self.study.get_absolute_url()}?worker={self.token}")
        start = {"token": self.token, "worker": self.token, "consent": Consent.of(self.study).version}
        await self._post(f"/api/studies/{self.study.key}/sessions", start)
        await self.go_on(await self._session())

    async def go_on(self, session: Session, done: float = 0) -> None:
        """To the session's end. `done` is the share of the current step's time that has passed."""
        while session.step < len(session.plan):
            step = session.plan[session.step]
            body, seconds = await self._act(session, step, fetching=not done)
            await asyncio.sleep((seconds + _CLICK_SECONDS) * (1 - done))
            answer = await self._post(f"/api/session/steps/{session.step}", body)
            if answer["step"]["kind"] == Session.State.SCREENED_OUT:
                raise Failure(answer)
            if step["kind"] == "clip":
                self.line.acknowledged.append((session.pk, step["clip"]))
            session.step, done = session.step + 1, 0
            if answer["step"]["kind"] == "practice":
                session = await self._session()
                if not self.line.asks_for_clips:
                    session.sent = positions(session.plan)
                    await session.asave(update_fields=["sent"])

    async def _act(self, session: Session, step: dict, fetching: bool) -> tuple[object, float]:
        """The step's result, and the seconds that it takes."""
        match step["kind"]:
            case "device":
                return {"screen": SCREEN, "mouse": True, "supported": True}, 0
            case "connection":
                await self._get("/api/session/probe")
                return {"received": step["size"]}, -_CLICK_SECONDS  # it is sent with no click
            case "sound" | "sound_halfway":
                await self._get("/api/session/sound")
                return {"count": sound.tone_count(session.seed, session.step)}, 6
            case "reaction":
                return {"track": wire(self.tracks.lap(session))}, reaction.LAP_MS / 1000
        for shown in plan.fetchable(session) if fetching else []:
            if shown["position"] not in session.sent:
                await self._get(f"/api/session/clips/{shown['position']}")
                session.sent.append(shown["position"])
        track = self.tracks.on(step["clip"])
        body = {"track": wire(track), "screen": SCREEN, "dropped_frames": 0, "interruptions": []}
        # As bytes, since 5,000 waiting lists of numbers would make the garbage collector stall the loop.
        return msgspec.Raw(msgspec.json.encode(body)), track[-1, 0] / 1000

    async def _session(self) -> Session:
        """A browser cannot know the answers or the clips, so they are read from the database."""
        return await Session.objects.aget(token_hash=digest(self.token))

    async def _get(self, path: str) -> None:
        await self.line.send(load.request("GET", path, b"", self.token))

    async def _post(self, path: str, body: object) -> dict[str, Any]:
        request = load.request("POST", path, msgspec.json.encode(body), self.token)
        return msgspec.json.decode(await self.line.send(request))
