"""What is particular to the dataset of a subgroup of viewers."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from collector.models import Study
from processing.export.viewer_totals import SMALLEST_GROUP, viewer_totals
from processing.quality.subgroups import in_words, matching_sessions
from salitrace.errors import InputError
from salitrace.support.text_tables import markdown_text


def members(study: Study, terms: Sequence[str], used: Collection[int]) -> tuple[set[int], list[str]]:
    """The subgroup's part of the sessions, by id, that the whole dataset uses, and any warnings."""
    matching = set(matching_sessions(study, terms).values_list("pk", flat=True))
    sessions = matching.intersection(used)
    people = len(people_of(study, sessions))
    if people < SMALLEST_GROUP:
        # It names no value, since a failed job's message is shown to every role.
        raise InputError(
            f"Under {SMALLEST_GROUP} viewers of this subgroup have usable views, so a dataset would single "
            "them out. Widen it, or use export_tracks or compare_truth."
        )
    return sessions, list(_warnings(study, terms, people, people_of(study, used)))


def _warnings(study: Study, terms: Sequence[str], people: int, everyone: set[int]) -> Iterator[str]:
    """What it would give away beside the whole dataset. It may never be published, so this is no refusal."""
    advice = "Publish either it or the whole dataset, and not both."
    if 0 < len(everyone) - people < SMALLEST_GROUP:
        yield f"Under {SMALLEST_GROUP} viewers are outside this subgroup, so it singles them out. {advice}"
        return
    totals = viewer_totals(study, everyone)
    named = {f"{one['name']}={value}" for one in totals for value, _ in one["groups"]}
    # The card counts each attribute alone. Of its 60 women, 58 with a mouse would leave 2 without.
    crossed = len({term.partition("=")[0] for term in terms}) > 1
    if people < len(everyone) and (crossed or not named.issuperset(terms)):
        yield f"This subgroup's size helps to work out a group that the whole dataset's card hides. {advice}"


def people_of(study: Study, sessions: Collection[int]) -> set[int]:
    return {person for pk, person in study.sessions.values_list("pk", "participant") if pk in sessions}


def card_notice(manifest: dict[str, Any]) -> str:
    if "subgroup" not in manifest:
        return ""
    words = markdown_text(in_words(manifest["subgroup"]))
    return (
        f"**A subgroup.** These maps are only of the viewers with {words}. "
        "The split is that of the study's whole dataset, and so are the counts of sessions and exclusions."
    )
