"""Rows for tests, made without a browser or an encoder."""

import hashlib
from itertools import count

import numpy as np
from django.utils import timezone

from collector import assignment, tracks
from collector.models import Participant, Session, Study, View
from processing.storage import store

_numbers = count(1)


def make_study(**settings):
    defaults = {"name": f"study{next(_numbers)}", "state": "open", "long_side": 320}
    return Study.objects.create(**defaults | settings)


def make_clip(study, name=None, *, video=None, width=320, height=180, frames=120, **fields):
    """With `video`, a path, the clip gets that file."""
    number = next(_numbers)
    content = video.read_bytes() if video else str(number).encode()
    checksum = hashlib.sha256(content).hexdigest()
    if video:
        store(video, f"clips/{checksum}.mp4")
    defaults = {"source_width": width, "source_height": height, "file": f"clips/{checksum}.mp4"}
    sizes = {"width": width, "height": height, "frames": frames}
    return assignment.add_clip(
        study, name=name or f"clip{number}", sha256=checksum, **sizes, **defaults | fields
    )


def circling(duration_ms, centre=(0.5, 0.5), radius=0.02):
    """A track at 60 Hz that keeps moving around one spot."""
    t = np.arange(0, duration_ms + 17, 1000 / 60).round()
    return np.column_stack([t, centre[0] + radius * np.cos(t / 200), centre[1] + radius * np.sin(t / 200)])


def make_session(study, tracks_by_clip, worker=None, **fields):
    """A finished session whose views count."""
    participant, _ = Participant.objects.get_or_create(study=study, worker_id=worker or f"w{next(_numbers)}")
    defaults = {"state": "finished", "finished_at": timezone.now(), "clip_count": len(tracks_by_clip)}
    session = Session.objects.create(study=study, participant=participant, **defaults | fields)
    views = View.objects.bulk_create(
        View(session=session, clip=clip, position=position, track=tracks.encode(track))
        for position, (clip, track) in enumerate(tracks_by_clip.items(), 1)
    )
    assignment.set_counted(study, [view.pk for view in views], session.state == "finished")
    return session
