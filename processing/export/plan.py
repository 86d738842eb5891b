"""What an export takes from the database. It is all chosen at the start, so that nothing later mixes in."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import OuterRef, Subquery

from collector.models import Clip, Session, Study, View
from collector.models.quality_settings import QualitySettings
from collector.models.settings import ClipSettings, DatasetSettings, SessionSettings
from processing.core.fixations import first_frame
from processing.export import subgroup
from processing.export.exclusion_counts import exclusion_counts
from processing.export.methods import recorded_methods
from processing.export.names import file_key
from processing.export.placing import place_clips
from processing.export.render import Recipe, Viewing
from processing.export.viewer_totals import viewer_totals
from processing.models import ClipStats
from processing.models.quality import Status, with_status
from processing.quality import rows
from processing.quality.verdicts import update_verdicts
from salitrace.errors import InputError
from salitrace.support.reporting import counted

Settings = dict[str, Any]


class NothingToExport(InputError):
    def __init__(self, left_out: dict[str, str]) -> None:
        reasons = [f"{counted(n, 'clip')}: {reason}" for reason, n in Counter(left_out.values()).items()]
        super().__init__(
            f"There is nothing to export ({'; '.join(reasons) or 'the study has no main clips'})."
        )


@dataclass(frozen=True)
class ChosenClip:
    name: str
    part: str  # of the split
    views: list[int]  # their ids
    info: dict[str, Any]  # for VideoInfo.json


@dataclass(frozen=True)
class Plan:
    settings: Settings
    clips: list[ChosenClip]
    left_out: dict[str, str]  # the reason for each other main clip
    exclusions: dict[str, Any]  # how many sessions and views were used, and why the others were not
    facts: dict[str, Any]  # the recorded `methods`, and the split's `leaks` and `warnings`
    pending_sessions: frozenset[int] = frozenset()  # the ids of those whose views it takes
    eye_tracking: bool = False  # it is of the study's truth, not of its sessions


class _JudgedView(NamedTuple):
    pk: int
    session: int
    pending: bool
    gaze: bool


def make_plan(study: Study, *, usable_only: bool, jobs: int = 1, viewers: Sequence[str] = ()) -> Plan:
    """Bring the verdicts up to date, and choose the clips and their views.

    `viewers` has the checked terms of a subgroup, if only its views are wanted.
    """
    settings = _settings(study, usable_only)
    study.refresh_from_db()
    judged = _judge(study, jobs)
    if _settings(study, usable_only) != settings:
        raise InputError("The study's settings changed while its sessions were judged. Export again.")
    exclusions = exclusion_counts(study)
    chosen: dict[Clip, list[_JudgedView]] = {}
    left_out = {}
    for clip, fault in main_clips(study, settings).items():
        views = [view for view in judged[clip.pk] if not (usable_only and view.pending)]
        shortage = "only pending views" if judged[clip.pk] else "no usable views"
        if reason := fault or ("" if views else shortage):
            left_out[clip.name] = reason
        else:
            chosen[clip] = views
    if not chosen:
        raise NothingToExport(left_out)
    # A subgroup's clips are placed with all the others, so that it has the whole dataset's split.
    placed, warnings = list(chosen), list[str]()
    if viewers:
        used = {view.session for views in chosen.values() for view in views}
        members, warnings = subgroup.members(study, viewers, used)
        chosen = _only_of(members, chosen)
        left_out |= {clip.name: "no views of the subgroup" for clip in placed if clip not in chosen}
    taken = [view for views in chosen.values() for view in views]
    by_cursor = {view.session for view in taken if not view.gaze}
    by_gaze = {view.session for view in taken if view.gaze}
    methods = recorded_methods(study, chosen, by_cursor, by_gaze)
    # A subgroup's totals, taken from those of the whole dataset, would show small groups.
    if not viewers and (totals := viewer_totals(study, subgroup.people_of(study, by_cursor | by_gaze))):
        methods["attributes"] = totals
    parts, facts = split_and_facts(study, placed, settings, methods)
    if viewers:
        facts |= {"subgroup": list(viewers), "warnings": facts["warnings"] + warnings}
    stats = ClipStats.objects.filter(clip__study=study).in_bulk()
    clips = [
        ChosenClip(
            clip.name,
            parts[clip.name],
            views=[view.pk for view in views],
            info=_info(clip, views, stats.get(clip.pk), settings),
        )
        for clip, views in chosen.items()
    ]
    pending = frozenset(view.session for view in taken if view.pending)
    return Plan(settings, clips, left_out, exclusions, facts, pending)


def _only_of(sessions: set[int], chosen: dict[Clip, list[_JudgedView]]) -> dict[Clip, list[_JudgedView]]:
    theirs = {clip: [view for view in views if view.session in sessions] for clip, views in chosen.items()}
    return {clip: views for clip, views in theirs.items() if views}


def main_clips(study: Study, settings: Settings) -> dict[Clip, str]:
    """Each with why no dataset can hold it, whatever its views. That is empty if one can."""
    clips, taken = {}, set()
    for clip in study.clips.filter(role=Clip.Role.MAIN).order_by("pk"):
        faults = {
            "withdrawn": clip.withdrawn,
            # Import refuses such a name now. The earlier clip keeps its files.
            "its files would have the names of another clip's": file_key(clip.name) in taken,
            "no longer than the trim": clip.frames <= first_frame(settings["trim_ms"]),
        }
        clips[clip] = next((reason for reason, applies in faults.items() if applies), "")
        taken.add(file_key(clip.name))
    # The longest first, so that the cores finish together.
    return {clip: clips[clip] for clip in sorted(clips, key=lambda clip: (-clip.frames, clip.name))}


def exported_clip(study: Study, chosen: ChosenClip) -> Clip:
    if not (clip := study.clips.filter(name=chosen.name).first()):
        raise InputError(f"Clip {chosen.name} was deleted or renamed meanwhile. Export again.")
    return clip


def load_recipe(study: Study, chosen: ChosenClip, settings: Settings) -> Recipe:
    clip = exported_clip(study, chosen)
    columns = ("clip", "track", "gaze", "session__participant")
    views = clip.views.select_related("session").only(*columns).in_bulk(chosen.views).values()
    if len(views) < len(chosen.views):
        raise InputError(f"A view of clip {clip.name} was erased or replaced meanwhile. Export again.")
    shifted = Study(shift_ms=settings["shift_ms"])
    viewings = [Viewing(bytes(view.track), view.shift_ms(shifted), view.gaze) for view in views]
    return make_recipe(clip, chosen, settings, viewings, {view.session.participant_id for view in views})


def make_recipe(
    clip: Clip, chosen: ChosenClip, settings: Settings, views: list[Viewing], people: set[int]
) -> Recipe:
    return Recipe(
        *(clip.name, chosen.part, clip.file, clip.sha256, clip.width, clip.height, clip.frames),
        trim_ms=settings["trim_ms"],
        sigma=settings["sigma"] * settings["long_side"],
        views=views,
        participants=sorted(people),
        info=chosen.info,
    )


def _settings(study: Study, usable_only: bool) -> Settings:
    """The settings that shape the data. Links and completion codes are not for publication."""
    groups = (ClipSettings, SessionSettings, QualitySettings, DatasetSettings)
    names = [field.name for group in groups for field in group._meta.fields]
    # Read again, so that a number has the column's type whichever way it was set.
    return dict(Study.objects.values(*names).get(pk=study.pk)) | {"usable_only": usable_only}


def _judge(study: Study, jobs: int) -> defaultdict[int, list[_JudgedView]]:
    """Update the verdicts. Returns, by clip, the views that count and that the filter is sure to have seen.

    A view counts from the moment its session finishes, which may be during the judging or after it.
    """
    # With its session's step, because an abandoned session can be taken up again and finished.
    before = dict(View.objects.filter(session__in=rows.ended(study)).values_list("pk", "session__step"))
    update_verdicts(study, jobs=jobs)
    status = with_status(Session.objects.filter(pk=OuterRef("session"))).values("effective_status")
    counting = View.objects.filter(clip__study=study, counts=True).annotate(status=Subquery(status))
    judged = defaultdict(list)
    # One query, so that a decision or a later judging changes the verdicts of all clips or of none.
    for pk, clip, session, gaze, step, verdict in counting.values_list(
        "pk", "clip", "session", "gaze", "session__step", "status"
    ):
        if before.get(pk) == step and verdict != Status.EXCLUDED:
            judged[clip].append(_JudgedView(pk, session, verdict == Status.PENDING, gaze))
    return judged


def split_and_facts(
    study: Study, clips: list[Clip], settings: Settings, methods: dict[str, Any]
) -> tuple[dict[str, str], dict[str, Any]]:
    """Each clip's part by name, and the `facts` of a Plan."""
    placed = place_clips(study, clips, settings)
    return placed.parts, {"methods": methods, "leaks": placed.leaks, "warnings": placed.warnings}


def clip_info(clip: Clip, settings: Settings) -> dict[str, Any]:
    """What VideoInfo.json says of the video itself."""
    return {
        "licence": clip.licence,
        "author": clip.author,
        "source": clip.source_url,
        "source_file": clip.source_name,
        "source_start_ms": clip.cut_start_ms,
        "width": clip.width,
        "height": clip.height,
        "frames": clip.frames - first_frame(settings["trim_ms"]),
    }


def _info(
    clip: Clip, views: list[_JudgedView], stats: ClipStats | None, settings: Settings
) -> dict[str, Any]:
    # It is left out if it was measured on other views than those exported.
    reliability = stats.reliability if stats and stats.views == len(views) else None
    return clip_info(clip, settings) | {
        "views": len(views),
        "pending_views": sum(view.pending for view in views),
        "gaze_views": sum(view.gaze for view in views),
        "wanted_views": clip.wanted,
        "reliability": None if reliability is None else round(reliability, 4),
    }
