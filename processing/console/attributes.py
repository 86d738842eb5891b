"""What a study knows of its viewers, for the Viewers tab and for choosing a subgroup."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest

from collector.models import Attribute, Study
from processing.quality.subgroups import group_of

SEE_ATTRIBUTES = "collector.view_attribute"
_MOST_VALUES = 100  # of one attribute on a page. A command can name any


@dataclass
class Tally:
    name: str
    people: int = 0
    values: list[tuple[str, int]] = field(default_factory=list)  # each with its people, the commonest first
    more_values: int = 0
    questions: set[str] = field(default_factory=set)  # each wording that was asked. Empty if it is imported


def posted_viewers(request: HttpRequest) -> list[str]:
    """The terms that were ticked. Even a refusal of them would tell which values exist."""
    terms = request.POST.getlist("viewers")
    if terms and not request.user.has_perm(SEE_ATTRIBUTES):
        raise PermissionDenied
    return terms


def tallies(request: HttpRequest, study: Study) -> list[Tally]:
    """Empty for a user who may not see attributes."""
    if not request.user.has_perm(SEE_ATTRIBUTES):
        return []
    attributes = Attribute.objects.of(study)
    groups = defaultdict[str, Counter[str]](Counter)
    values = attributes.values_list("name", "value").annotate(people=Count("pk"))
    for name, value, people in values.order_by("name", "value"):
        groups[name][group_of(name, value)] += people
    found = {
        name: Tally(
            name, counts.total(), counts.most_common(_MOST_VALUES), max(len(counts) - _MOST_VALUES, 0)
        )
        for name, counts in groups.items()
    }
    for name, question in attributes.asked().values_list("name", "question").distinct():
        found.setdefault(name, Tally(name)).questions.add(question)
    return list(found.values())
