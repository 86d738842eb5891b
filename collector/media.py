"""Sending a stored clip to someone who has been authorised."""

import re
from collections.abc import Iterator
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, StreamingHttpResponse
from django.http.response import HttpResponseBase

_RANGE = re.compile(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))")
_CHUNK = 1 << 18


def send(request: HttpRequest, name: str, content_type: str = "video/mp4") -> HttpResponseBase:
    response: HttpResponseBase
    if settings.BUCKET:
        response = HttpResponseRedirect(default_storage.url(name))
    elif settings.ACCEL_PREFIX:
        response = HttpResponse(headers={"X-Accel-Redirect": settings.ACCEL_PREFIX + name})
    else:
        response = _ranged(request.headers.get("Range", ""), name)
    response["Content-Type"] = content_type
    # The same address is another clip in the next session.
    response["Cache-Control"] = "private, no-store"
    return response


def _ranged(header: str, name: str) -> HttpResponseBase:
    """Django's own file responses ignore Range, without which a browser cannot seek."""
    size = default_storage.size(name)
    start, end, headers = 0, size, {"Accept-Ranges": "bytes"}
    if match := _RANGE.fullmatch(header):
        first, last, suffix = match.groups()
        start = max(size - int(suffix), 0) if suffix else int(first)
        end = min(int(last) + 1, size) if last else size
        if start >= end:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    headers["Content-Length"] = str(end - start)
    body = _chunks(default_storage.open(name), start, end)
    return StreamingHttpResponse(body, status=206 if match else 200, headers=headers)


def _chunks(file: IO[bytes], start: int, end: int) -> Iterator[bytes]:
    with file:
        file.seek(start)
        for offset in range(start, end, _CHUNK):
            yield file.read(min(_CHUNK, end - offset))
