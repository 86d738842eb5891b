"""What an export takes from the database."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from collector.models import Clip, Session, Study, View
from collector.models.quality_settings import QualitySettings
from collector.models.settings import ClipSettings, DatasetSettings, SessionSettings
from processing.core.fixations import first_frame
from processing.core.split import extend_split
from processing.export.layout import is_file_name
from processing.export.render import Recipe
from processing.models import ClipStats, Split
from processing.models.quality import Status, with_status

Settings = dict[str, Any]


def export_settings(study: Study, usable_only: bool) -> Settings:
    """The settings that shape the data. Links and completion codes are not for publication."""
    groups = (ClipSettings, SessionSettings, QualitySettings, DatasetSettings)
    names = [field.name for group in groups for field in group._meta.fields if field.name != "consent_text"]
    # Read again, so that a number has the column's type whichever way it was set.
    return dict(Study.objects.values(*names).get(pk=study.pk)) | {"usable_only": usable_only}


def choose_clips(study: Study, settings: Settings) -> tuple[list[Clip], dict[str, str]]:
    """The clips to export, and the reason for each other main clip."""
    views = View.objects.filter(clip=OuterRef("pk"), counts=True)
    usable = _usable(Session.objects.filter(pk=OuterRef("session")))
    wanted = views.filter(Exists(usable)) if settings["usable_only"] else views
    main = study.clips.filter(role=Clip.Role.MAIN)
    clips, left_out = [], {}
    for clip in main.annotate(seen=Exists(views), ready=Exists(wanted)):
        faults = {
            "withdrawn": clip.withdrawn,
            "its name cannot be a file's": not is_file_name(clip.name),
            "no longer than trim_ms": clip.frames <= first_frame(settings["trim_ms"]),
            "no usable views": not clip.seen,
            "only pending views": not clip.ready,
        }
        if reason := next((reason for reason, applies in faults.items() if applies), None):
            left_out[clip.name] = reason
        else:
            clips.append(clip)
    # The longest first, so that the cores finish together.
    return sorted(clips, key=lambda clip: (-clip.frames, clip.name)), left_out


@transaction.atomic
def place_clips(study: Study, clips: list[Clip], settings: Settings) -> dict[str, str]:
    """Each clip's part of the split, by name. It is stored, so that it never changes."""
    shares, seed = [float(share) for share in settings["split"]], settings["seed"]
    split, _ = Split.objects.select_for_update().get_or_create(study=study, scheme=f"{seed} {shares}")
    split.parts = extend_split(split.parts, {clip.name: clip.upright for clip in clips}, shares, seed)
    split.save()
    return {clip.name: split.parts[clip.name] for clip in clips}


def load_recipe(clip: Clip, part: str, settings: Settings) -> Recipe:
    views = list(clip.views.filter(counts=True).only("clip", "session", "track", "gaze"))
    usable = set(_usable(Session.objects.filter(views__clip=clip)).values_list("pk", flat=True))
    if settings["usable_only"]:
        views = [view for view in views if view.session_id in usable]
    shifted = Study(shift_ms=settings["shift_ms"])
    info = {
        "licence": clip.licence,
        "author": clip.author,
        "source": clip.source_url,
        "source_file": clip.source_name,
        "source_start_ms": clip.cut_start_ms,
        "width": clip.width,
        "height": clip.height,
        "frames": clip.frames - first_frame(settings["trim_ms"]),
        "views": len(views),
        "pending_views": sum(view.session_id not in usable for view in views),
        "gaze_views": sum(view.gaze for view in views),
        "wanted_views": clip.wanted,
        "reliability": _reliability(clip, len(views)),
    }
    return Recipe(
        *(clip.name, part, clip.file, clip.sha256, clip.width, clip.height, clip.frames),
        trim_ms=settings["trim_ms"],
        sigma=settings["sigma"] * settings["long_side"],
        views=[(bytes(view.track), view.shift_ms(shifted)) for view in views],
        info=info,
    )


def _usable(sessions: QuerySet[Session]) -> QuerySet[Session]:
    return with_status(sessions).filter(effective_status=Status.USABLE)


def _reliability(clip: Clip, views: int) -> float | None:
    """None if it was measured on other views than those exported."""
    measured = ClipStats.objects.filter(clip=clip, views=views).values_list("reliability", flat=True).first()
    return None if measured is None else round(measured, 4)
