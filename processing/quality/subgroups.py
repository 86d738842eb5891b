"""Choosing viewers by their attributes, with terms such as `gender=woman`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from collector.models import Attribute, Session, Study
from collector.questions import band_of
from salitrace.errors import InputError
from salitrace.support.names import listed, shortened


def subgroup_sessions(study: Study, terms: Iterable[str] = ()) -> QuerySet[Session]:
    """The sessions of the viewers that a user has asked for. No terms is everyone, and a typo is refused."""
    return matching_sessions(study, checked_terms(study, terms))


def matching_sessions(study: Study, checked: Sequence[str]) -> QuerySet[Session]:
    """Of those who have, for each name, one of its values. Stored terms may have come to match nobody."""
    sessions = study.sessions.without_previews()
    for name, values in _by_name(checked).items():
        meant = [
            value for value in _values(study, name) if value in values or group_of(name, value) in values
        ]
        having = Attribute.objects.of(study).filter(name=name, value__in=meant)
        sessions = sessions.filter(participant__in=having.values("participant"))
    return sessions


def checked_terms(study: Study, terms: Iterable[str]) -> list[str]:
    """The terms in their stored spelling and in order, so that one subgroup always has the same ones."""
    checked = sorted({spelling for term in terms for spelling in _checked(study, term)})
    if checked and not matching_sessions(study, checked).exists():
        raise InputError(f"No viewer of study {study} has {in_words(checked)}.")
    return checked


def in_words(terms: Sequence[str]) -> str:
    """Such as `gender = woman and sight = corrected or normal`."""
    return " and ".join(f"{name} = {' or '.join(values)}" for name, values in _by_name(terms).items())


def group_of(name: str, value: str) -> str:
    """What the dataset card counts a value under. By the year, most of a study's ages would be hidden."""
    return band_of(int(value)) if name == "age" and value.isdecimal() else value


def _values(study: Study, name: str) -> set[str]:
    return set(Attribute.objects.of(study).filter(name=name).values_list("value", flat=True).distinct())


def _by_name(terms: Sequence[str]) -> dict[str, list[str]]:
    wanted = defaultdict(list)
    for term in terms:
        name, _, value = term.partition("=")
        wanted[name].append(value)
    return wanted


def _checked(study: Study, term: str) -> list[str]:
    typed_name, equals, typed_value = term.partition("=")
    names = sorted(Attribute.objects.of(study).values_list("name", flat=True).distinct())
    if not names:
        raise InputError(
            f"Study {study} knows no attribute of its viewers. "
            "Turn on its questionnaire, or use import_attributes."
        )
    name = _folded(typed_name).replace(" ", "_")
    if not equals or name not in names:
        problem = (
            f"There is no attribute {shortened(typed_name)!r}" if equals else "Choose viewers by NAME=VALUE"
        )
        raise InputError(f"{problem}. The names are: {listed(names)}.")
    stored = _values(study, name)
    groups = {group_of(name, value) for value in stored}
    values = sorted(groups) + sorted(stored - groups)
    if meant := [value for value in values if _folded(value) == _folded(typed_value)]:
        return [f"{name}={value}" for value in meant]
    raise InputError(f"No viewer's {name} is {shortened(typed_value)!r}. Its values are: {listed(values)}.")


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
