"""From files to a study's clips.

A clip's file is stored whole before its row is made, so a kill at any moment leaves no half of a clip.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import as_completed
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from collector.models import Clip, Study
from processing.core.lots import lot
from processing.export.placing import import_warnings
from processing.importing.videos.candidates import Candidate, Examiner, failure
from processing.importing.videos.catalogue import Catalogue
from processing.importing.videos.formats import clip_format
from processing.importing.videos.mending import mend, to_mend
from processing.importing.videos.outcomes import Outcome, Status, Summary
from processing.importing.videos.sampling import Draw, upright_share
from processing.importing.videos.sources import SourceFile, find_files
from processing.importing.videos.workers import encode_and_store, thread_pool, threads_each
from processing.video.transcode import transcode
from salitrace.errors import InputError
from salitrace.support.batches import batches
from salitrace.support.reporting import Progress, no_progress

Converted = Iterator[tuple[Candidate, Outcome]]
Converter = Callable[[Study, str, list[Candidate], int], Converted]  # the study, role, files and jobs


def convert_here(study: Study, role: str, candidates: list[Candidate], jobs: int) -> Converted:
    """Costliest first, so that no core is left alone with a long one at the end."""
    catalogue, threads = Catalogue(study, role), threads_each(jobs, len(candidates))
    with thread_pool(jobs) as pool:
        running = {
            pool.submit(encode_and_store, partial(transcode, new.plan, threads=threads)): new
            for new in sorted(candidates, key=lambda new: new.plan.cost, reverse=True)
        }
        for future in as_completed(running):
            new, error = running[future], future.exception()
            if isinstance(error, Exception):
                yield new, failure(new.file, error)
            elif new.mends:
                yield new, mend(study, new, future.result())
            else:
                yield new, catalogue.add(new, future.result())


def import_videos(
    study: Study,
    paths: Iterable[Path],
    *,
    role: str = Clip.Role.MAIN,
    metadata: Path | None = None,
    sample: int | None = None,
    jobs: int = 1,
    progress: Progress = no_progress,
    convert: Converter = convert_here,
) -> Summary:
    batch, files = Batch(study, role, jobs, progress, convert), find_files(paths)
    if not files:
        raise InputError("There are no files to import there.")
    if metadata:
        from processing.importing.videos.metadata import with_metadata

        files, batch.summary.notes = with_metadata(files, metadata)
    summary = batch.import_sample(files, sample) if sample else batch.import_all(files)
    summary.notes += import_warnings(study, {clip.name for clip in summary.clips})
    return summary


@dataclass
class Batch:
    study: Study
    role: str
    jobs: int
    progress: Progress = no_progress
    convert: Converter = convert_here
    summary: Summary = field(default_factory=Summary)
    _present: dict[str, Outcome] = field(default_factory=dict)  # by the file's label

    def import_all(self, files: list[SourceFile]) -> Summary:
        self._import(list(self._usable(files)))
        return self.summary

    def import_sample(self, files: list[SourceFile], count: int) -> Summary:
        """Files imported earlier keep their places, and one that fails is replaced."""
        draw = Draw(self._usable(sorted(files, key=self._lot)), count)
        while drawn := draw.fill():
            for lost in self._import(drawn):
                draw.reopen(lost)
        total, upright = len(self.summary.clips), sum(clip.upright for clip in self.summary.clips)
        note = f"The sample has {total - upright} horizontal and {upright} vertical clips."
        if (total, upright) != (count, upright_share(count)):
            note += f" The pool has too few usable videos for {count} at 3:1."
        self.summary.notes.append(note)
        return self.summary

    def _lot(self, file: SourceFile) -> bytes:
        cut = f" {file.details.start}" if file.details.one_of_several else ""
        return lot(self.study.seed, file.name + cut)

    def _usable(self, files: list[SourceFile]) -> Iterator[Candidate]:
        """Those that are or can become clips, in order. The others go into the summary."""
        catalogue, look = Catalogue(self.study, self.role), Examiner(clip_format(self.study))
        for some in batches(files, 8 * self.jobs):
            with thread_pool(self.jobs) as pool:
                examined = list(pool.map(look, some))
            for found in examined:
                if isinstance(found, Outcome):
                    self.summary.outcomes.append(found)
                elif (outcome := catalogue.claim(found)) is None:
                    yield found
                elif outcome.status == Status.PRESENT and outcome.clip:
                    if isinstance(again := to_mend(found, outcome.clip), Outcome):
                        self.summary.outcomes.append(again)
                        continue
                    if not again.mends:
                        self._present[found.file.label] = outcome
                    yield again
                else:
                    self.summary.outcomes.append(outcome)

    def _import(self, candidates: list[Candidate]) -> list[Candidate]:
        """Returns those that got no clip."""
        labels = (candidate.file.label for candidate in candidates)
        self.summary.outcomes += [self._present[label] for label in labels if label in self._present]
        new = [candidate for candidate in candidates if candidate.file.label not in self._present]
        lost = []
        for done, (candidate, outcome) in enumerate(self.convert(self.study, self.role, new, self.jobs), 1):
            self.summary.outcomes.append(outcome)
            if not outcome.clip:
                lost.append(candidate)
            self.progress(done, len(new))
        return lost
