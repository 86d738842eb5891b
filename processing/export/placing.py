"""Giving a study's clips their parts of the split, and telling what is wrong with it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from collector.models import Clip, Study
from processing.core.families import families, video_address
from processing.core.split import PARTS, extend_split, leaks
from processing.models import Release, Split
from salitrace.support.names import listed
from salitrace.support.reporting import counted

_TOLERANCE = 10  # percentage points by which a part may miss its share before the export says why


@dataclass(frozen=True)
class Placement:
    parts: dict[str, str]  # by the clip's name
    leaks: list[dict[str, str]]  # see core.split.leaks
    warnings: list[str]


@transaction.atomic
def place_clips(study: Study, clips: list[Clip], settings: dict[str, Any]) -> Placement:
    """A clip has the first of these parts: the released one, the one fixed on import, the stored one, its
    family's, or a drawn one. It is stored, so that it does not change when other clips are added.
    """
    shares, seed = [float(share) for share in settings["split"]], settings["seed"]
    split, _ = Split.objects.select_for_update().get_or_create(study=study, scheme=_scheme(seed, shares))
    related, fixed, released = _families(study), _fixed_parts(study), released_parts(study)
    upright = {clip.name: clip.upright for clip in clips}
    split.parts = extend_split(split.parts | fixed | released, upright, shares, seed, related)
    split.save()

    parts = {name: split.parts[name] for name in upright}
    found = _leaks_of(parts.keys(), released | parts, related)
    warnings = [
        *map(_leak_warning, found),
        *_uneven_warning(parts, shares, related),
        *_overruled_warning(parts, fixed),
    ]
    return Placement(parts, found, warnings)


def import_warnings(study: Study, names: Collection[str]) -> list[str]:
    """What an export will say of these clips' parts, while the table can still be mended. It places none."""
    fixed, released = _fixed_parts(study), released_parts(study)
    in_dataset = set(study.clips.in_dataset().values_list("name", flat=True))
    parts = {name: part for name, part in (stored_parts(study) | fixed).items() if name in in_dataset}
    found = _leaks_of(names, parts | released, _families(study))
    kept = {name: released[name] for name in names if name in released}
    return [*map(_leak_warning, found), *_overruled_warning(kept, fixed)]


def stored_parts(study: Study) -> dict[str, str]:
    """By name, the part of each clip that an export has placed under the present seed and shares."""
    splits = Split.objects.filter(study=study, scheme=_scheme(study.seed, study.split))
    return splits.values_list("parts", flat=True).first() or {}


def _scheme(seed: int, shares: list[float]) -> str:
    return f"{seed} {[float(share) for share in shares]}"


def released_parts(study: Study) -> dict[str, str]:
    splits = Release.objects.frozen().filter(study=study).values_list("parts", flat=True)
    return {name: part for split in splits for name, part in split.items()}


def _fixed_parts(study: Study) -> dict[str, str]:
    return dict(study.clips.filter(generated=False).exclude(fixed_part="").values_list("name", "fixed_part"))


def _families(study: Study) -> list[list[str]]:
    """Withdrawn clips count too: they may have been handed out."""
    return families({clip.name: list(_ties(clip)) for clip in study.clips.filter(generated=False)})


def _ties(clip: Clip) -> Iterator[tuple[str, str]]:
    shared = {
        "content": clip.source_sha256,
        "address": video_address(clip.source_url),
        "group": clip.group.casefold(),
    }
    return ((kind, value) for kind, value in shared.items() if value)


def _leaks_of(
    names: Collection[str], parts: dict[str, str], related: list[list[str]]
) -> list[dict[str, str]]:
    return [leak for leak in leaks(parts, related) if any(name in names for name in leak)]


def _leak_warning(leak: dict[str, str]) -> str:
    clips = listed(f"{name} ({part})" for name, part in leak.items())
    return f"The split leaks. These share a source or a group, and lie in different parts: {clips}."


def _overruled_warning(parts: dict[str, str], fixed: dict[str, str]) -> Iterator[str]:
    if overruled := sorted(name for name, part in parts.items() if fixed.get(name, part) != part):
        yield f"These keep their released part, not that of the split column: {listed(overruled)}."


def _uneven_warning(parts: dict[str, str], shares: list[float], related: list[list[str]]) -> Iterator[str]:
    """One address that was typed for a whole pool, for one, puts all of it in a single part."""
    largest = max(([name for name in family if name in parts] for family in related), key=len, default=[])
    if len(largest) < 2 or len({parts[name] for name in largest}) > 1:
        return
    part = parts[largest[0]]
    if 100 * len(largest) / len(parts) > shares[PARTS.index(part)] + _TOLERANCE:
        yield (
            f"The split misses its shares. {counted(len(largest), 'clip')} have one source, source address "
            f"or group, so all are in {part}: {listed(largest, 5)}. A split column can place them apart."
        )
