"""What a study lacks before it can open."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

from collector import readiness
from collector.locks import lock_study
from collector.models import Clip, Reference, Study
from collector.standing import admission_state
from processing.importing.videos.formats import has_study_size
from processing.studies.settings import save
from salitrace.errors import InputError
from salitrace.support.names import listed

State = Study.State
# From each state: where a study can go, and what the button says.
MOVES: dict[str, dict[str, str]] = {
    State.DRAFT: {State.OPEN: "Open the study"},
    State.OPEN: {State.PAUSED: "Pause the study", State.CLOSED: "Close the study"},
    State.PAUSED: {State.OPEN: "Resume the study", State.CLOSED: "Close the study"},
    State.CLOSED: {State.OPEN: "Open again"},
}


@dataclass(frozen=True)
class Item:
    title: str
    done: bool
    advice: str  # shown until it is done
    required: bool = False
    setting: str = ""  # the key of a setting that bears on it
    clips: str = ""  # the filter of the gallery that lists the clips concerned


def _count_clips(study: Study) -> dict[str, int]:
    main, tests = Q(role=Clip.Role.MAIN), Q(role=Clip.Role.VERIFICATION)
    no_truth = ~Exists(Reference.objects.filter(clip=OuterRef("pk")))
    return study.clips.filter(withdrawn=False).aggregate(
        main=Count("pk", filter=main),
        unlicensed=Count("pk", filter=main & Q(licence="")),
        blank_tests=Count("pk", filter=tests & Q(question="") & no_truth),
    )


def _of_another_size(study: Study) -> list[str]:
    """Verification clips that were uploaded before `long_side` changed. Generated ones are made again."""
    own = study.clips.filter(role=Clip.Role.VERIFICATION, generated=False, withdrawn=False).order_by("name")
    return [clip.name for clip in own if not has_study_size(study, clip)]


def checklist(study: Study) -> list[Item]:
    clips, odd = _count_clips(study), _of_another_size(study)
    lacking = readiness.lacking(study)
    return [
        Item(
            "Clips for the dataset",
            Clip.Role.MAIN not in lacking,
            "None is in use. Restore one, or upload a video."
            if study.clips.filter(role=Clip.Role.MAIN).exists()
            else "Upload at least one video.",
            required=True,
        ),
        Item(
            "Verification clips",
            Clip.Role.VERIFICATION not in lacking,
            f"It lacks {lacking.get(Clip.Role.VERIFICATION)}. Generated ones make them up in the background.",
            required=True,
        ),
        Item(
            "A practice clip",
            Clip.Role.PRACTICE not in lacking,
            "One is generated in the background.",
            required=True,
        ),
        Item(
            "A question or truth for each verification clip",
            not clips["blank_tests"],
            f"Neither is there for {clips['blank_tests']} of them, so they verify little.",
            clips="verification",
        ),
        Item(
            "Verification clips of the study's size",
            not odd,
            f"These have another size, which gives them away: {listed(odd, 5)}. "
            "Withdraw them, and upload their videos under other names.",
            clips="verification",
        ),
        Item(
            "Enough clips to fill a session",
            clips["main"] >= study.main_clips,
            f"Sessions will show {clips['main']} clips in place of {study.main_clips}.",
            setting="main_clips",
        ),
        Item(
            "A licence for each clip",
            clips["main"] > 0 and not clips["unlicensed"],
            "A release needs them, and the dataset card credits authors as their licences ask.",
            clips="unlicensed",
        ),
        Item(
            "Your lab and a contact",
            not readiness.contact_advice(study),
            readiness.contact_advice(study),
            setting="lab",
            required=readiness.needs_contact(study),
        ),
        Item(
            "A public address",
            readiness.is_public(),
            "The link works on this machine only, until SALITRACE_URL is an address that others can reach.",
        ),
        Item(
            "A preview",
            study.previewed,
            "Choose Preview, and take a session to its end. It adds nothing to the data.",
        ),
    ]


def blockers(items: list[Item]) -> list[Item]:
    return [item for item in items if item.required and not item.done]


def shown_state(study: Study) -> tuple[str, bool]:
    """The study's state in words, and whether newcomers meet it in the state that it was put in."""
    met = admission_state(study, timezone.now())
    if met == study.state:
        return study.get_state_display(), True
    return ("Open, but full" if met == "full" else "Open, but admits nobody"), False


def state_in_words(study: Study) -> str:
    """What follows "The study is", as in "a draft" or "open, but full"."""
    return "a draft" if study.state == State.DRAFT else shown_state(study)[0].lower()


@transaction.atomic
def move(study: Study, state: str) -> None:
    lock_study(study.pk)
    study.refresh_from_db()
    if state == study.state:
        return
    if state not in MOVES[study.state]:
        raise InputError(f"The study is {study.state} now, so that is not possible.")
    if state == State.OPEN and (missing := blockers(checklist(study))):
        raise InputError(f"The study cannot open yet. {missing[0].title}: {missing[0].advice}")
    study.state = state
    save(study)
