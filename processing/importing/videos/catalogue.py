"""A study's clips by name and by content, to tell what is new."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from collector import assignment
from collector.locks import lock_study
from collector.models import Clip, Study
from collector.models.study import ENCODING
from processing.export.names import file_key
from processing.importing.videos.candidates import Candidate
from processing.importing.videos.formats import clip_format, has_study_size
from processing.importing.videos.names import name_key
from processing.importing.videos.outcomes import Outcome, Status
from processing.importing.videos.sources import Details


@dataclass(frozen=True)
class _Entry:
    name: str
    label: str
    sha256: str
    cut_start_ms: int
    clip: Clip | None  # None for a file of this batch


class Catalogue:
    def __init__(self, study: Study, role: str) -> None:
        self.study, self.role = study, role
        self._by_name: dict[str, _Entry] = {}
        self._by_exported_name: dict[str, _Entry] = {}
        self._by_content: dict[str, list[_Entry]] = defaultdict(list)
        self._last_pk = 0
        self._catch_up()

    def _catch_up(self) -> None:
        for clip in self.study.clips.filter(pk__gt=self._last_pk).order_by("pk"):
            label = f"the clip {clip.name}" + (", which is withdrawn" if clip.withdrawn else "")
            self._enter(_Entry(clip.name, label, clip.source_sha256, clip.cut_start_ms, clip))
            self._last_pk = clip.pk

    def _enter(self, entry: _Entry) -> None:
        self._by_name[name_key(entry.name)] = entry
        self._by_exported_name[file_key(entry.name)] = entry
        self._by_content[entry.sha256].append(entry)

    def _is_spent(self, clip: Clip | None) -> bool:
        """A withdrawn clip of an earlier size does not keep its video from becoming a clip of this size."""
        return clip is not None and clip.withdrawn and not has_study_size(self.study, clip)

    def claim(self, new: Candidate) -> Outcome | None:
        """Hold its name and content against later files, or say why it is not new."""
        outcome = self._conflict(new)
        if not outcome:
            self._enter(_Entry(new.name, new.file.label, new.sha256, new.cut_start_ms, None))
        return outcome

    def _conflict(self, new: Candidate) -> Outcome | None:
        label, namesake = new.file.label, self._by_name.get(name_key(new.name))
        if namesake and namesake.sha256 == new.sha256 and namesake.clip:
            return self._again(new, namesake.clip)
        for twin in self._by_content[new.sha256]:
            if self._is_spent(twin.clip):
                continue
            # A clip's name depends on whether its table had other rows for the file.
            same_cut = twin.cut_start_ms == new.cut_start_ms
            if same_cut and twin.clip and twin.clip.source_name == new.file.name[-255:]:
                return self._again(new, twin.clip)
            # One film may give different clips, if the table says where each starts.
            if twin is namesake or new.file.details.start is None or same_cut:
                return Outcome(label, Status.SKIPPED, f"It has the same content as {twin.label}.")
        if namesake := namesake or self._by_exported_name.get(file_key(new.name)):
            reason = f"Its name is taken by a different video, {namesake.label}. Rename the file."
            return Outcome(label, Status.FAILED, reason)
        return None

    def _again(self, new: Candidate, clip: Clip) -> Outcome:
        label, details = new.file.label, new.file.details
        if self._is_spent(clip):
            reason = f"Its name is taken by a withdrawn clip of {clip.width}×{clip.height}. Rename the file."
            return Outcome(label, Status.FAILED, reason)
        if clip.role != self.role:
            reason = f"It is already a {clip.role} clip of this study. {_why_not_shown(clip)}"
            return Outcome(label, Status.SKIPPED, reason.strip())
        asked = (details.start, details.length) != (None, None)
        if asked and (clip.cut_start_ms, clip.frames) != (new.cut_start_ms, new.plan.frames):
            reason = "It was imported before with another cut. To add one, give each cut a row of its own."
            return Outcome(label, Status.FAILED, reason)
        remarks = f"{_why_not_shown(clip)} {_settle_credit(clip, details)}"
        return Outcome(label, Status.PRESENT, remarks.strip(), clip)

    def add(self, new: Candidate, stored: dict[str, Any]) -> Outcome:
        """Make the row, unless another import has meanwhile taken the name or the content."""
        job = new.plan
        with transaction.atomic():
            lock_study(self.study.pk)
            if not clip_format(Study.objects.get(pk=self.study.pk)).is_filled_by(job.size):
                reason = "The size of the study's clips changed while it was converted. Import it again."
                return Outcome(new.file.label, Status.FAILED, reason, may_pass=True)
            self._catch_up()
            if outcome := self._conflict(new):
                return outcome
            clip = assignment.add_clip(
                self.study,
                name=new.name,
                role=self.role,
                width=job.size[0],
                height=job.size[1],
                frames=job.frames,
                encoding=self.study.record(ENCODING),
                source_name=new.file.name[-255:],
                source_sha256=new.sha256,
                source_width=job.source.size[0],
                source_height=job.source.size[1],
                source_fps=job.source.fps,
                cut_start_ms=new.cut_start_ms,
                **new.file.details.credit,
                **stored,
            )
        return Outcome(new.file.label, Status.IMPORTED, new.remarks, clip)


def _why_not_shown(clip: Clip) -> str:
    if clip.withdrawn:
        return "Its clip is withdrawn, so it is neither shown nor exported until you restore it under Clips."
    return f"Its clip is out of use. {clip.fault}" if clip.fault else ""


def _settle_credit(clip: Clip, details: Details) -> str:
    """Correct the clip's credit, or keep it. Returns what to tell the user."""
    differing = {name: value for name, value in details.credit.items() if getattr(clip, name) != value}
    if not differing:
        return ""
    names = " and ".join(differing)
    if not details.corrects_credit:
        return f"The {names} that you typed did not replace the clip's. Edit its credit on its page."
    Clip.objects.filter(pk=clip.pk).update(**differing)
    return f"Updated its {', '.join(differing).replace('fixed_part', 'split')}."
