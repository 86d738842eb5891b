"""Describing a dataset's viewers in totals that single nobody out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from collector.models import Attribute, Study
from processing.quality.subgroups import group_of
from salitrace.support.text_tables import markdown_table, markdown_text

SMALLEST_GROUP = 5
NOT_KNOWN = "not known"
# An attribute's `name`, its `groups` as pairs of a value and a count, and how many people are `pooled`.
Totals = dict[str, Any]


def viewer_totals(study: Study, people: Collection[int]) -> list[Totals]:
    """For each attribute of which anything can be shown. `people` is a set of participants' ids."""
    counts = defaultdict[str, Counter[str]](Counter)
    for person, name, value in Attribute.objects.of(study).values_list("participant", "name", "value"):
        if person in people:
            counts[name][group_of(name, value)] += 1
    totals = []
    for name, groups in sorted(counts.items()):
        groups[NOT_KNOWN] += len(people) - groups.total()
        if shown := safe_groups(groups):
            pooled = len(people) - sum(shown.values())
            totals.append({"name": name, "groups": [list(pair) for pair in shown.items()], "pooled": pooled})
    return totals


def safe_groups(counts: Mapping[str, int]) -> dict[str, int]:
    """The groups that may be named, the largest first.

    The total is public, so whatever is left out can be had by subtraction. The smallest groups are therefore
    left out until they are nobody, or at least SMALLEST_GROUP people. So a small group is never alone there.
    """
    shown = sorted(((value, n) for value, n in counts.items() if n), key=lambda pair: (-pair[1], pair[0]))
    pooled = 0
    while shown and (shown[-1][1] < SMALLEST_GROUP or 0 < pooled < SMALLEST_GROUP):
        pooled += shown.pop()[1]
    return dict(shown)


def card_blocks(totals: list[Totals]) -> Iterator[str]:
    if not totals:
        return
    rows = []
    for attribute in totals:
        groups = [(markdown_text(value), count) for value, count in attribute["groups"]]
        groups += [("*all others*", attribute["pooled"])] if attribute["pooled"] else []
        rows += [(f"`{attribute['name']}`", value, f"{count:,}") for value, count in groups]
    yield markdown_table([("attribute", "value", "viewers"), *rows])
    yield (
        f"A group of under {SMALLEST_GROUP} is not named. It is counted among *all others*, together with "
        "the next smallest group wherever subtraction would otherwise give it away."
    )
