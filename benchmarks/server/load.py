"""A load generator that costs little, since it shares the cores: ready-made bytes over kept connections."""

import re
import socket
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

CONNECTIONS = 16
LENGTH = re.compile(rb"Content-Length: (\d+)")


def request(method: str, path: str, body: bytes, token: str = "") -> bytes:
    headers = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json"
    return f"{method} {path} HTTP/1.1\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


post = partial(request, "POST")


def _whole(reply: bytes) -> bool:
    head, end, body = reply.partition(b"\r\n\r\n")
    length = LENGTH.search(head)
    return bool(end) and (len(body) >= int(length[1]) if length else body.endswith(b"0\r\n\r\n"))


def _work(port: int, errands: Iterator[Sequence[bytes]]) -> None:
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        for errand in errands:
            for message in errand:
                connection.sendall(message)
                reply = b""
                while not _whole(reply):
                    if not (more := connection.recv(65536)):
                        raise ConnectionError("the server hung up")
                    reply += more
                if not reply.startswith(b"HTTP/1.1 200"):
                    raise RuntimeError(reply)


def rate(port: int, errands: Sequence[Sequence[bytes]]) -> float:
    """Errands a second. Each is one or more requests in order."""
    remaining, start = iter(errands), time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(_work, [port] * CONNECTIONS, [remaining] * CONNECTIONS))
    return len(errands) / (time.perf_counter() - start)
