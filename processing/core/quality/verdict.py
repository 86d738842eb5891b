"""From a session's scores to its verdict.

It depends on nothing but those scores and two settings, so other settings can be tried on stored scores.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from processing.core.quality.scores import AGREEMENT, CHECKS, Check, Scores

LEAST_COPIES = 3  # one or two tracks can be alike by accident
ENOUGH_COMPARED = 12  # views, for a session to be usable even if they are under half of its own
DOUBT_RANGE = 0.5  # a score this far from its threshold leaves no doubt


@dataclass(frozen=True)
class Finding:
    code: str
    reason: str
    payable: bool = True  # if not, a person decides on the pay


@dataclass(frozen=True)
class Judgement:
    status: str
    codes: list[str]
    reasons: list[str]
    doubt: float
    payable: bool
    has_usable_view: bool


def judge(
    scores: Scores, min_agreement: float, max_wrong: int, checks: Sequence[Check] = CHECKS
) -> Judgement:
    """A score excludes a session if it is both close to chance and far from its peers, that is, under

    threshold = min(share · min_agreement, limit)
    """
    thresholds = {
        check.score: round(min(check.share * min_agreement, scores[check.limit_key]), 2)
        for check in checks
        if min_agreement and check.limit_key in scores
    }
    margins = {name: scores[name] - threshold for name, threshold in thresholds.items()}
    failed = [check for check in checks if margins.get(check.score, 0) < 0]
    at_chance = AGREEMENT in failed
    if at_chance:
        failed = [AGREEMENT]  # it is then at chance on each part too, which needs no saying

    conduct = list(_conduct(scores, max_wrong))
    findings = {finding.code: finding for finding in conduct}
    for check in failed:
        reason = (
            f"{check.complaint}: {scores[check.score]:.2f}, where {thresholds[check.score]:.2f} is needed."
        )
        findings.setdefault(check.code, Finding(check.code, reason))
    status = "excluded" if findings else "usable"
    if not findings and min_agreement and (why := _why_pending(scores, min_agreement, checks)):
        status, findings = "pending", {"thin": Finding("thin", why)}

    no_effort = at_chance and "truth" in scores and scores["truth"] < min_agreement
    closeness = 1 - abs(min(margins.values(), default=DOUBT_RANGE)) / DOUBT_RANGE
    return Judgement(
        status=status,
        codes=list(findings),
        reasons=[finding.reason for finding in findings.values()],
        doubt=0 if conduct else round(max(0, closeness), 2),
        payable=all(finding.payable for finding in conduct) and not no_effort,
        has_usable_view=scores["views"] > scores["dropped_views"],
    )


def _conduct(scores: Scores, max_wrong: int) -> Iterator[Finding]:
    """What needs no comparison with the crowd. Questions test memory, which is no ground to refuse pay."""
    views, wrong, asked = scores["views"], scores["wrong_answers"], scores["questions"]
    if scores["abandoned"]:
        yield Finding("abandoned", "Did not finish the session.", payable=False)
    if scores["sound_failed"]:
        yield Finding("sound", "Failed the sound check halfway.")
    if wrong > max_wrong:
        yield Finding("questions", f"Answered {wrong} of {asked} questions wrongly.")
    copied, inactive, dropped = scores["copied_views"], scores["inactive_views"], scores["dropped_views"]
    if copied >= LEAST_COPIES or copied > views / 2:
        reason = f"{copied} of {views} tracks are copies of an earlier session's."
        yield Finding("copied", reason, payable=False)
    elif inactive > views / 2:
        reason = f"The cursor rested or was outside the picture in {inactive} of {views} views."
        yield Finding("inactive", reason, payable=inactive < views)
    elif dropped > views / 2:
        reason = f"{dropped} of {views} views are unusable, with poor or interrupted playback."
        yield Finding("playback", reason)


def _why_pending(scores: Scores, min_agreement: float, checks: Sequence[Check]) -> str:
    """Why a session that nothing excludes is not usable yet. Empty if it is."""
    compared, views = scores["compared_views"], scores["views"]
    if not compared or compared < min(views / 2, ENOUGH_COMPARED):
        return f"Only {compared} of {views} clips have enough other viewers who agree."
    if not scores.get("has_peers"):
        return "Too few sessions agree with each other to set a threshold."
    for check in checks:
        # A part of a session is not looked at until there is enough of it. The whole always is.
        looked_at = check is AGREEMENT or check.limit_key in scores
        if looked_at and scores[check.score] < round(check.share * min_agreement, 2):
            return f"{check.complaint} ({scores[check.score]:.2f}), but so little evidence may mislead."
    return ""
