"""The dataset card: a page for whoever receives the dataset."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median
from typing import Any

from processing.export import methods, subgroup, viewer_totals
from salitrace.support.reporting import counted
from salitrace.support.text_tables import markdown_table, markdown_text

SIMULATED = "**Simulated data.** A program made these viewers. Do not use the maps as human attention."
_EYE_TRACKING = (
    "**Eye tracking.** These maps come from the gaze of observers, as it was imported, not from a crowd's "
    "cursors. No observer was filtered out and no shift was applied. The clips, their trim and their split "
    "are those of the study's own dataset, so the same predictions can be scored on both."
)
_FILES = {
    "`Videos/<name>.mp4`": "The clip, with sound, from `trim_ms` on",
    "`Saliency{Train,Test}/*/<name>.mp4`": "Its maps: 10-bit H.264, with 0 at level 64 and 1 at level 940",
    "`Fixations{Train,Test}/*/<name>/`": "`fixations.json` (per frame, `[row, column]` from 0) and PNGs",
    "`SampleSubmission/<name>.mp4`": "The centre prior, for each test clip",
    "`TrainTestSplit.json`": "The names in each part",
    "`VideoInfo.json`": "Each clip's original name, licence, source, size, views and reliability",
    "`manifest.json`": "Settings, versions, counts and checksums",
}


def card(manifest: dict[str, Any], info: dict[str, dict[str, Any]]) -> str:
    """Of a working export. A release's has more around the same `sections`."""
    eye_tracking = manifest.get("eye_tracking", False)
    kind = "simulated video saliency dataset" if manifest["simulated"] else "video saliency dataset"
    if eye_tracking:
        kind += " from eye tracking"
    blocks = [
        f"# {markdown_text(manifest['study'])}: a {kind}",
        SIMULATED if manifest["simulated"] else "",
        _EYE_TRACKING if eye_tracking else "",
        subgroup.card_notice(manifest),
        "Made with Salitrace, in the layout of the NTIRE 2026 Challenge on Video Saliency Prediction.",
        markdown_table([("file", "holds"), *_FILES.items()]),
        *sections(manifest, info),
        *credits(info),
    ]
    return joined(blocks)


def joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def sections(manifest: dict[str, Any], info: dict[str, dict[str, Any]]) -> list[str]:
    """What the data is, and how it was made. To say more, add a function that gives a section."""
    return [
        "## Counts",
        markdown_table([("what", "count"), *_counts(manifest["counts"])]),
        *_leaks(manifest["leaks"]),
        "## Methods",
        methods.paragraph(manifest),
        *_viewers(manifest, info),
        *_exclusions(manifest),
        *_reliability(info),
        *_settings(manifest),
    ]


def _leaks(leaks: list[dict[str, str]]) -> list[str]:
    if not leaks:
        return []
    lines = (", ".join(f"`{name}` ({part})" for name, part in leak.items()) for leak in leaks)
    return [
        "**The split leaks.** The clips of each line share a source or a group, but lie in different parts.",
        "\n".join(f"- {line}" for line in lines),
    ]


def _viewers(manifest: dict[str, Any], info: dict[str, dict[str, Any]]) -> list[str]:
    views = [clip["views"] for clip in info.values() if "views" in clip]
    if manifest.get("eye_tracking") or not views:
        return []
    people = counted(
        manifest["methods"]["viewers"], "simulated viewer" if manifest["simulated"] else "viewer"
    )
    sentences = [f"The maps pool the views of {people}.", _views_of_a_clip(views)]
    if manifest["counts"]["sessions"].get("pending"):
        sentences += [
            "A pending session had too little evidence for a verdict.",
            "Its views are left out." if manifest["settings"]["usable_only"] else "Its views are included.",
        ]
    totals = viewer_totals.card_blocks(manifest["methods"].get("attributes", []))
    return ["## Viewers", " ".join(sentences), *totals]


def _views_of_a_clip(views: list[int]) -> str:
    if min(views) == max(views):
        return f"Each clip has {counted(views[0], 'view')}."
    return (
        f"The median number of views of a clip is {median(views):g}, "
        f"with a range of {min(views)} to {max(views)}."
    )


def _exclusions(manifest: dict[str, Any]) -> Iterable[str]:
    counts = manifest["counts"]
    yield "## Exclusions"
    if not manifest.get("eye_tracking"):
        yield "A session can be excluded for several reasons." if counts["excluded_sessions"] else ""
        yield _tally("sessions excluded", counts["excluded_sessions"])
        yield _tally("single views dropped", counts["dropped_views"])
    yield _tally("clips left out", counts["clips_left_out"])


def _reliability(info: dict[str, dict[str, Any]]) -> list[str]:
    values = [clip["reliability"] for clip in info.values() if clip.get("reliability") is not None]
    if not values:
        return ["## Reliability", "It was not measured on these views."]
    lowest, highest = f"{min(values):.2f}", f"{max(values):.2f}"
    spread = f"the median is {median(values):.2f}, with a range of {lowest} to {highest}"
    found = f"it is {lowest}" if lowest == highest else spread
    return [
        "## Reliability",
        "A clip's reliability is the correlation between the maps of two halves of its viewers, extended to "
        f"all of them by the Spearman–Brown formula. Over the {counted(len(values), 'clip')} on which it was "
        f"measured, {found}.",
    ]


def _settings(manifest: dict[str, Any]) -> list[str]:
    recorded = manifest["methods"]
    values = manifest["settings"] | {
        key: methods.in_words(tally, noun)
        for group, noun in (("encoding", "clip"), ("conditions", "session"))
        for key, tally in recorded[group].items()
    }
    if not recorded["cursor_sessions"]:
        of_cursors = {*recorded["conditions"], "shift_ms"}
        values = {key: value for key, value in values.items() if key not in of_cursors}
    return [
        "## Settings",
        "Those of clips and sessions are as recorded with each. `split` and `seed` place only clips that "
        "have no part yet from their import, their source or an earlier release.",
        markdown_table([("key", "value"), *((f"`{key}`", value) for key, value in sorted(values.items()))]),
    ]


def _counts(counts: dict[str, Any]) -> list[tuple[str, str]]:
    rows = {
        "Clips": counts["clips"],
        **{f"Clips in `{part}`": clips for part, clips in counts["parts"].items()},
        "Vertical clips": counts["vertical_clips"],
        "Clips short of views": counts["clips_short_of_views"],
        "Frames": counts["frames"],
        "Frames that borrow the nearest frame's fixations": counts["borrowed_frames"],
        "Views": counts["views"],
    }
    if "sessions" in counts:
        rows |= {
            "Views from pending sessions": counts["pending_views"],
            "Views from an eye tracker, not a cursor": counts["gaze_views"],
            **{f"{status.capitalize()} sessions": count for status, count in counts["sessions"].items()},
        }
    return [(label, f"{count:,}") for label, count in rows.items()]


def _tally(what: str, reasons: dict[str, int]) -> str:
    rows = sorted(reasons.items(), key=lambda row: (-row[1], row[0]))
    return markdown_table([("reason", what), *rows]) if rows else f"No {what}."


def credits(info: dict[str, dict[str, Any]]) -> Iterable[str]:
    yield "## Credits"
    yield "Each clip was cut from its source, resized and encoded again, and its loudness was normalised."
    by_licence = defaultdict(list)
    for name, clip in sorted(info.items()):
        by_licence[clip["licence"]].append((name, clip["author"], clip["source"] or clip["source_file"]))
    for licence, rows in sorted(by_licence.items()):
        yield f"### {markdown_text(licence) or 'No licence recorded'} ({counted(len(rows), 'clip')})"
        yield "" if licence else "Find out whether these clips may be shared before you publish them."
        yield markdown_table([("clip", "author", "source"), *(map(markdown_text, row) for row in rows)])
