"""All that could make a result look better than it is, or mean less, in sentences."""

from collections.abc import Iterator

from collector.models import Clip
from processing.core.validation.sweep import SHIFTS_MS, TRUTH_SIGMA
from processing.quality.validation.result import Comparison, Result, TruthKind
from processing.quality.validation.summaries import LEAST_CLIPS
from salitrace.support.reporting import counted

CAUSES = (
    "The likely causes are truth in other units or for another size of picture, an origin that is not the "
    "picture's top left, times that do not start at the video's first frame, tracks under the wrong clip's "
    "name, or a crowd that did not watch."
)


def twins(count: int) -> str:
    return (
        f"{counted(count, 'observer')} of the truth {'is' if count == 1 else 'are'} in the crowd too, "
        "by name or by an identical track. People agree with themselves, so on each clip they were left out "
        "of the larger side. If different people share a name, import one of the tables under other names."
    )


def cautions(result: Result, unscored: int) -> Iterator[str]:
    """`unscored` counts the clips with gaze for truth that could not be compared."""
    if result.left_out:
        yield twins(result.left_out)
    if unscored:
        yield (
            f"{counted(unscored, 'clip')} with truth could not be scored: no usable view is left, or no gaze "
            "lies in the picture after the trim."
        )
    for one in result.comparisons:
        if one.at_chance:
            yield (
                f"Agreement with {one.truth} on {one.role} clips is at chance: "
                f"CC {one.final['cc'].mean:.3f}, and {one.chance.mean:.3f} can be had without watching. "
                f"No setting can be chosen from it. {CAUSES}"
            )
    if result.main:
        yield from _of_the_main(result, result.main)
    else:
        yield (
            "Nothing here compares the crowd with eye tracking. A crowd can agree with itself, or follow a "
            "generated target, and still not look where eyes do."
        )
    if result.reliability and result.reliability.at_chance:
        yield (
            "The crowd's agreement with itself is at chance: it is about as high between different clips. "
            "People may be resting near the centre, or the clips may be too few or too alike."
        )
    if result.studies and not result.studies.truth:
        yield (
            "With no truth, studies are compared by reliability. A crowd that moves less is more reliable, "
            "so this cannot tell which settings come closer to eyes."
        )
    if result.studies and result.studies.left_out > result.left_out:
        yield (
            f"The crowds of the compared studies hold {counted(result.studies.left_out, 'observer')} of the "
            "truth, by name or by an identical track. On each clip they were left out of the larger side."
        )
    if result.studies and result.main and result.main.at_chance:
        yield "While this study is at chance, the comparison with other studies may mean nothing either."
    if result.settings.sigma > TRUTH_SIGMA:
        yield (
            f"Sigma is {result.settings.sigma:g}, above the usual {TRUTH_SIGMA:g}. A wider Gaussian "
            "raises CC and SIM by itself, so compare them only with figures of the same sigma."
        )


def _of_the_main(result: Result, main: Comparison) -> Iterator[str]:
    if main.role == Clip.Role.VERIFICATION:
        yield "The filter used this truth, which flatters it. Truth on main clips is a fairer test."
    if result.simulated and main.truth == TruthKind.EYES:
        yield "The crowd is simulated, and its viewers are made to follow the truth. That flatters them."
    if len(main.clips) < LEAST_CLIPS:
        yield (
            f"Only {counted(len(main.clips), 'clip')} could be compared. That is too few to rely on, and "
            f"choosing settings takes {LEAST_CLIPS}."
        )
    if main.gaze_views:
        share = "Some" if main.cursor_views else "All"
        yield f"{share} of the views are eye data, which is never shifted and says nothing of cursors."
    if main.at_chance:
        return
    if not main.beats_floor:
        yield (
            "The crowd does no better than the centre prior, which needs no viewer at all, so no settings "
            f"are suggested. It may have too few viewers. {CAUSES}"
        )
    elif main.shifts and main.best_shift_ms is None:
        yield (
            "No shift is clearly better than another. The clips may be too few, little may move in them, "
            "or the truth's times may not start at the video's first frame."
        )
    if main.best_shift_ms == SHIFTS_MS[-1]:
        yield "The best shift is the longest one tried. Check that the truth's times start with the video."
    if result.tuning and result.tuning.best == result.settings:
        yield (
            "The settings in use are the best for these very clips, which flatters the steps a little. "
            "The held-out CC is free of that."
        )
