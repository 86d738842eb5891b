"""Validating a study: how close its crowd's maps come to the truth, and to each other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from django.db.models import Min, QuerySet
from django.utils import timezone

from collector.models import Clip, Session, Study
from processing.core.lots import lot
from processing.core.validation.clip import Measured, centre_priors, measure
from processing.core.validation.curves import reliability_curve
from processing.core.validation.repeats import Repeat, repeats
from processing.core.validation.steps import Still
from processing.core.validation.sweep import Candidates
from processing.core.validation.viewings import ClipData
from processing.models.prices import session_cost
from processing.quality.validation import cautions, loading, pairs, summaries
from processing.quality.validation.result import VERSION, Comparison, Costs, Result, Settings, TruthKind
from salitrace.constants import FPS
from salitrace.errors import InputError
from salitrace.support.parallel import ordered_map
from salitrace.support.reporting import Progress, no_progress

MOST_CLIPS = 200  # a seeded sample of this many gives the reliability. All clips with truth are compared
Item = TypeVar("Item")


@dataclass(frozen=True)
class Findings:
    result: Result
    stills: dict[str, Still]  # by clip, of the main comparison


def validate(study: Study, sessions: QuerySet[Session], *, jobs: int = 1) -> Result:
    """Validate the crowd made of these sessions, such as a subgroup of viewers. It stores nothing.

    Bring verdicts up to date first. Raises InputError if there is nothing to measure.
    """
    return examine(study, sessions, jobs=jobs).result


def examine(
    study: Study,
    sessions: QuerySet[Session],
    *,
    others: Sequence[Study] = (),
    jobs: int = 1,
    progress: Progress = no_progress,
) -> Findings:
    """`validate`, with the maps that a report shows, and a comparison with `others`."""
    groups = loading.clips_by_truth(study)
    watched = study.clips.in_dataset().filter(held__gt=0)
    sample = sorted(watched, key=lambda clip: lot(0, clip.name))[:MOST_CLIPS]
    work = _Work(study, sessions, jobs, progress, total=len(sample) + sum(map(len, groups.values())))
    settings = Settings(study.shift_ms, study.trim_ms, study.sigma)
    shortest = study.clips.in_dataset().aggregate(frames=Min("frames", default=0))["frames"] * 1000 / FPS
    candidates = Candidates.around(study.shift_ms, study.sigma, study.trim_ms, shortest)

    comparisons, main, unscored = list[Comparison](), list[Measured](), 0
    for (truth, role), clips in groups.items():
        is_gaze = truth != TruthKind.TARGETS
        measured = work.measure(clips, candidates if is_gaze and not main else None)
        if measured:
            comparisons.append(summaries.comparison(truth, role, measured))
        if is_gaze:
            main, unscored = main or measured, unscored + len(clips) - len(measured)
    curves = work.reliability_curves(sample)
    reliability = summaries.reliability(curves)
    if not (comparisons or reliability):
        raise InputError(_nothing_to_measure(study, has_truth=bool(groups), twins=len(work.twins)))

    has_signal = bool(main) and not comparisons[0].at_chance
    studies = None
    if others:
        truth_kind = comparisons[0].truth if main else None
        shared = groups[comparisons[0].truth, comparisons[0].role] if main else sample
        studies = pairs.compare_studies(study, others, shared, truth_kind, jobs)
    result = Result(
        version=VERSION,
        study=study.name,
        simulated=study.simulated,
        computed_at=timezone.now().replace(microsecond=0),
        settings=settings,
        cautions=[],
        left_out=len(work.twins),
        comparisons=comparisons,
        growth=summaries.growth([one.curves for one in main if one.curves]) if has_signal else None,
        tuning=summaries.tuning(comparisons[0], main, candidates, settings) if has_signal else None,
        reliability=reliability,
        costs=_costs(study, work.kept / work.views),
        studies=studies,
    )
    result = replace(result, cautions=list(cautions.cautions(result, unscored)))
    return Findings(result, {one.clip.name: one.steps.still for one in main})


class _Work:
    """Loads clips, has them measured, and counts what went by."""

    def __init__(
        self, study: Study, sessions: QuerySet[Session], jobs: int, progress: Progress, total: int
    ) -> None:
        self.study, self.sessions, self.jobs = study, sessions, jobs
        self.progress, self.done, self.total = progress, 0, total
        self.twins: set[str] = set()
        self.views = self.kept = 0

    def measure(self, clips: Sequence[Clip], candidates: Candidates | None) -> list[Measured]:
        priors = centre_priors(
            loading.clip_data(self.study, one, [], loading.load_truth(one)) for one in clips
        )
        loaded = (loading.load(self.study, clip, self.sessions) for clip in clips)
        results = ordered_map(partial(measure, priors=priors, candidates=candidates), loaded, self.jobs)
        found = []
        for _, (measured, twins) in self._counted(results):
            self.twins |= twins
            found += [measured] if measured else []
        return found

    def reliability_curves(self, clips: Sequence[Clip]) -> list[Repeat]:
        loaded = (loading.load(self.study, clip, self.sessions, with_truth=False) for clip in clips)
        results = ordered_map(reliability_curve, loaded, self.jobs)
        return list(repeats(self._counted(results)))

    def _counted(self, results: Iterable[tuple[ClipData, Item]]) -> Iterator[tuple[ClipData, Item]]:
        for clip, result in results:
            self.done += 1
            self.views += len(clip.views)
            self.kept += len(clip.kept)
            self.progress(self.done, self.total)
            yield clip, result


def _costs(study: Study, kept_share: float) -> Costs:
    clips = study.clips.in_dataset().count()
    return Costs(clips, study.main_clips, round(kept_share, 4), float(session_cost(study)), study.currency)


def _nothing_to_measure(study: Study, *, has_truth: bool, twins: int) -> str:
    if twins:
        return f"Nobody is left to compare. {cautions.twins(twins)}"
    if has_truth:
        return "No clip that has truth has a usable view yet."
    return (
        f"Study {study} has no truth, and no clip with two usable views. "
        "Add truth with `import_tracks TABLE --reference`."
    )
