"""Parsed tracks into the database, all or none."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from collector.locks import lock_study
from collector.models import Reference, Session, Study, View
from processing.export.observers import observer_labels
from processing.importing.tracks.options import UnseenTruth
from processing.importing.tracks.sessions import BATCH, save_views, sessions_by_name
from processing.importing.tracks.staging import Staged
from salitrace.errors import InputError
from salitrace.support.batches import batches


@dataclass(frozen=True)
class Store:
    study: Study
    reference: bool
    simulated: bool
    replace: bool
    newest_seen: int | None = None  # no truth with a higher id is replaced

    def save(self, staged: list[Staged]) -> tuple[int, int]:
        """Returns how many tracks were added, and how many were replaced."""
        # Comparing is the slow part, so the lock is taken only for what is left after it.
        staged, _ = self._compare(staged)
        with transaction.atomic():
            if self.reference:
                lock_study(self.study.pk)
            else:
                self.study.accept_crowd(simulated=self.simulated)
            staged, outdated = self._compare(staged)
            if self.reference:
                _save_references(staged, outdated)
            else:
                save_views(self.study, staged, outdated)
        return len(staged) - len(outdated), len(outdated)

    def count(self, staged: list[Staged]) -> tuple[int, int]:
        """What `save` would return now. It stores nothing."""
        staged, outdated = self._compare(staged)
        return len(staged) - len(outdated), len(outdated)

    def _compare(self, staged: list[Staged]) -> tuple[list[Staged], list[int]]:
        """The tracks that are not stored yet, and the ids of the rows that they replace."""
        waiting = {(track.view.participant, track.view.clip.pk): track for track in staged}
        outdated = []
        for name, clip, pk, blob, gaze, imported in self._stored({name for name, _ in waiting}):
            if not (track := waiting.get((name, clip))):
                continue
            if track.equals(blob) and gaze in (None, track.view.gaze):
                del waiting[name, clip]
            elif self.replace and imported:
                if self.newest_seen is not None and pk > self.newest_seen:
                    raise UnseenTruth(
                        f"Nothing was imported, because it would replace a track of {name!r} for "
                        f"{track.view.clip.name!r} that came after the preview. Check the new preview."
                    )
                outdated.append(pk)
            else:
                advice = (
                    "Give --replace if this table corrects it, or" if imported else "Raw tracks never change:"
                )
                raise InputError(
                    f"{track.view.table}, row {track.view.row}, column participant: {name!r} already has "
                    f"another track for {track.view.clip.name!r}. {advice} give another person another name."
                )
        return list(waiting.values()), outdated

    def _stored(self, names: set[str]) -> Iterator[tuple[str, int, int, Any, bool | None, bool]]:
        """Each track under these names: name, clip, id, blob, its gaze flag and whether it was imported."""
        if self.reference:
            for batch in batches(sorted(names)):
                references = Reference.objects.filter(clip__study=self.study, observer__in=batch)
                for truth in references.iterator(BATCH):
                    yield truth.observer, truth.clip_id, truth.pk, truth.track, None, not truth.generated
            return
        sessions = sessions_by_name(self.study)
        for name in sorted(names & sessions.keys()):
            views = View.objects.filter(session=sessions[name])
            rows = views.values_list("clip", "pk", "track", "gaze", "session__kind")
            for clip, pk, blob, gaze, kind in rows.iterator(BATCH):
                yield name, clip, pk, blob, gaze, kind == Session.Kind.IMPORTED


def under_own_names(study: Study, staged: list[Staged]) -> None:
    """Rename the observers of truth that this study exported, so that they are not added a second time."""
    labels = observer_labels(study)
    names = {label: name for name, label in labels.items() if label not in labels}
    for track in staged:
        track.view.participant = names.get(track.view.participant, track.view.participant)


def _save_references(staged: list[Staged], outdated: list[int]) -> None:
    for ids in batches(outdated):
        Reference.objects.filter(pk__in=ids).delete()
    for batch in batches(staged, BATCH):
        Reference.objects.bulk_create(
            Reference(clip=track.view.clip, observer=track.view.participant, track=track.blob())
            for track in batch
        )
