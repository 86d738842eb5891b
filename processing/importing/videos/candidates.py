"""Looking at a file before any work is spent on it. Nothing here touches the database."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from processing.importing.videos.names import clip_name, cut_name, name_key
from processing.importing.videos.outcomes import Outcome, Status
from processing.importing.videos.sources import SourceFile
from processing.video.format import ClipFormat, Unsuitable
from processing.video.probe import probe
from processing.video.transcode import Plan, plan
from salitrace.errors import InputError
from salitrace.support.files import sha256

_REMEMBERED = 16  # files


@dataclass(frozen=True)
class Candidate:
    file: SourceFile
    sha256: str
    plan: Plan
    mends: int | None = None  # the id of the clip whose lost file it makes again

    @property
    def name(self) -> str:
        details = self.file.details
        if details.one_of_several:
            return cut_name(self.file.name, details.start or 0)
        return clip_name(self.file.name)

    @property
    def cut_start_ms(self) -> int:
        return round(self.plan.start * 1000)

    @property
    def upright(self) -> bool:
        return self.plan.size[1] > self.plan.size[0]

    @property
    def remarks(self) -> str:
        """What the user would not expect of its clip."""
        job, remarks = self.plan, []
        if job.is_cut:
            part = "the middle, " if self.file.details.start is None else ""
            span = f"{job.start:.2f}–{job.start + job.seconds:.2f} s"
            remarks.append(f"Cut to {part}{span} of {job.source.timeline.seconds:.2f} s.")
        if name_key(self.name) != name_key(Path(self.file.name).stem):
            remarks.append(f"Named {self.name}.")
        return " ".join(remarks)


class Examiner:
    """Reads a file once, however many rows of the table cut it. Those come one after another."""

    def __init__(self, wanted: ClipFormat) -> None:
        self._wanted = wanted
        self._probe, self._checksum = lru_cache(_REMEMBERED)(probe), lru_cache(_REMEMBERED)(sha256)

    def __call__(self, file: SourceFile) -> Candidate | Outcome:
        source = None
        try:
            source = self._probe(file.path)
            job = plan(source, self._wanted, file.details.start, file.details.length)
            return Candidate(file, self._checksum(file.path), job)
        except Exception as error:
            return failure(file, error) if source or file.expected else Outcome(file.label, Status.IGNORED)


def failure(file: SourceFile, error: Exception) -> Outcome:
    """Whatever goes wrong with one file, the batch goes on."""
    if isinstance(error, Unsuitable):
        return Outcome(file.label, Status.SKIPPED, error.cause, setting=error.setting)
    if isinstance(error, InputError):
        return Outcome(file.label, Status.FAILED, str(error))
    if isinstance(error, OSError):
        return Outcome(
            file.label, Status.FAILED, f"{str(error.strerror or error).rstrip('.')}.", may_pass=True
        )
    return Outcome(file.label, Status.FAILED, f"It cannot be read ({type(error).__name__}: {error}).")
