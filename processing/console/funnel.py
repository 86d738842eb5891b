"""Where people leave between arriving and giving usable data, and why."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, QuerySet
from django.db.models.fields.json import KT

from collector.models import Session, Study
from processing.core.quality_reasons import REASONS
from processing.models.quality import Status, with_status

STEPS = ("Arrived", "Suitable device", "Passed screening", "Began the clips", "Finished", "Usable")
# The last of STEPS that a session at each stage has reached. Every other stage comes among the clips.
_REACHED = {"device": 0, "sound": 1, "reaction": 1, "full": 2, "practice": 2}
_PLACES = {
    "device": "at the device check",
    "sound": "at the sound check",
    "reaction": "at the reaction test",
    "practice": "at the practice clip",
    "sound_halfway": "at the second sound check",
}
_SCREENED = {
    "mouse": "No mouse or touchpad",
    "screen": "Screen too small",
    "browser": "Browser too old",
    "sound": "Failed the sound check",
    "reaction": "Failed the reaction test",
    "full": "The study was full",
}
# With fewer finished sessions, the share that is kept says little.
_ENOUGH = 10


def real_sessions(study: Study) -> QuerySet[Session]:
    return with_status(study.sessions.exclude(kind=Session.Kind.PREVIEW))


def ending(state: str, stage: str, fault: str | None) -> str:
    """In words, where an unfinished session stands."""
    if state == Session.State.SCREENED_OUT:
        return _SCREENED.get(fault or stage, "Screened out")
    place = _PLACES.get(stage, "among the clips")
    return f"Left {place}" if state == Session.State.ABANDONED else f"Now {place}"


@dataclass
class Step:
    label: str
    count: int = 0
    losses: Counter[str] = field(default_factory=Counter)  # of those who got no further
    under_way: int = 0

    @property
    def why(self) -> list[tuple[str, int]]:
        return self.losses.most_common()


@dataclass
class Funnel:
    steps: list[Step] = field(default_factory=lambda: [Step(label) for label in STEPS])
    totals: Counter[str] = field(default_factory=Counter)  # by outcome: a status, or an unfinished state
    browsers: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def kept_share(self) -> float:
        kept = self.totals[Status.USABLE] + self.totals[Status.PENDING]
        finished = kept + self.totals[Status.EXCLUDED]
        return kept / finished if kept and finished >= _ENOUGH else 1

    @property
    def by_browser(self) -> list[tuple[str, Counter[str]]]:
        return sorted(self.browsers.items(), key=lambda item: -item[1]["arrived"])


def funnel(study: Study) -> Funnel:
    keys = ("state", "stage", "fault", "browser", "effective_status", "verdict__codes", "decision__use")
    groups = real_sessions(study).annotate(fault=KT("device__fault")).values(*keys)
    result = Funnel()
    for group in groups.annotate(n=Count("pk")):
        reached, loss = _fate(group)
        for step in result.steps[: reached + 1]:
            step.count += group["n"]
        if loss:
            result.steps[reached].losses[loss] += group["n"]
        elif reached < len(STEPS) - 1:
            result.steps[reached].under_way += group["n"]
        outcome = group["effective_status"] if group["state"] == Session.State.FINISHED else group["state"]
        result.totals[outcome] += group["n"]
        browser = result.browsers[group["browser"] or "Unknown"]
        choppy = "playback" in (group["verdict__codes"] or ())
        browser.update({outcome: group["n"], "arrived": group["n"], "playback": group["n"] * choppy})
    return result


def _fate(group: dict) -> tuple[int, str]:
    """The last step that these sessions reached, and why they got no further, if that is settled."""
    state, status = group["state"], group["effective_status"]
    if state != Session.State.FINISHED:
        loss = "" if state == Session.State.OPEN else ending(state, group["stage"], group["fault"])
        return _REACHED.get(group["stage"], 3), loss
    if status != Status.EXCLUDED:
        return 4 + (status == Status.USABLE), ""
    codes = group["verdict__codes"]
    return 4, "Excluded by an admin" if group["decision__use"] is False or not codes else REASONS[codes[0]]
