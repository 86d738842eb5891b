"""What a study needs before it admits anybody: its clips, and someone whom assessors can turn to."""

from collections import Counter
from urllib.parse import urlsplit

from django.conf import settings

from collector.models import Clip, Study

PRACTICE_CLIPS = 1
CHECK_CLIPS = Clip.objects.in_use().filter(role__in=(Clip.Role.PRACTICE, Clip.Role.VERIFICATION))
_CHECK_ROLES = CHECK_CLIPS.values_list("role", flat=True)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def is_ready_but_for_main_clips(study: Study) -> bool:
    """Admission learns of the main clips anyway, when it looks for room."""
    return not _lacking_checks(study) and not (missing_contact(study) and needs_contact(study))


def is_public() -> bool:
    """Whether the site has an address that other machines can use."""
    return urlsplit(settings.SITE_URL).hostname not in _LOOPBACK


def needs_contact(study: Study) -> bool:
    """Whether the study admits nobody until it names its lab and a contact."""
    return is_public() and not (study.simulated or study.contact_optional)


def missing_contact(study: Study) -> list[str]:
    """Those of the settings `lab` and `contact` that are empty."""
    return [name for name in ("lab", "contact") if not getattr(study, name).strip()]


def contact_advice(study: Study) -> str:
    """What to tell a researcher whose study names no lab or no contact. Empty if all is well."""
    if study.simulated or not (missing := " and ".join(missing_contact(study))):
        return ""
    if study.contact_optional:
        return f"Set the study's {missing}, so that assessors know whom to ask."
    effect = "The study admits nobody" if is_public() else "On a public address, the study will admit nobody"
    return f"{effect} until you set its {missing}, which the consent page shows."


def lacking(study: Study) -> dict[str, int]:
    """By role, how many more clips one whole session needs. It is empty if none is lacking."""
    has_main = study.clips.in_use().filter(role=Clip.Role.MAIN).exists()
    return _lacking_checks(study) if has_main else {Clip.Role.MAIN: 1, **_lacking_checks(study)}


def _lacking_checks(study: Study) -> dict[str, int]:
    needed: dict[str, int] = {
        Clip.Role.VERIFICATION: study.verification_clips,
        Clip.Role.PRACTICE: PRACTICE_CLIPS,
    }
    have = Counter(_CHECK_ROLES.filter(study=study.pk))
    return {role: count - have[role] for role, count in needed.items() if have[role] < count}


def verification_pool(study: Study) -> int:
    """How many verification clips to keep: a share for each session of a person, and one to spare.

    The spare share serves someone who must start anew, and keeps one session from showing every answer.
    """
    return study.verification_clips * (study.sessions_per_worker + 1)
