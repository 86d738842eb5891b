"""The gallery, and each clip's page."""

from django.contrib import messages
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Avg, Exists, F, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django_filters import CharFilter

from collector import media
from collector.models import Clip, Reference, Study
from processing.console.access import allow, back
from processing.console.clip_forms import CreditForm, LicenceForm, QuestionAndCreditForm
from processing.console.fresh_forms import locked
from processing.console.listing import Listing
from processing.console.pages import cleaned, go, paged, show, ticked
from processing.console.replay import MAX_VIEWERS, replay
from processing.importing.videos import thumbnails
from processing.studies.clips import change_clips, check_again, set_licence
from processing.studies.coverage import reserved

# Filters for faults, which would crowd the row of a study that has none.
_ONLY_IF_ANY = ("unlicensed", "faulty")


class Gallery(Listing):
    FILTERS = {
        "main": ("Dataset", Q(role=Clip.Role.MAIN, withdrawn=False)),
        "short": ("Short of views", Q(role=Clip.Role.MAIN, withdrawn=False, need__gt=0)),
        "unlicensed": ("No licence", Q(role=Clip.Role.MAIN, withdrawn=False, licence="")),
        "verification": ("Verification", Q(role=Clip.Role.VERIFICATION, withdrawn=False)),
        "practice": ("Practice", Q(role=Clip.Role.PRACTICE, withdrawn=False)),
        "faulty": ("Out of use", Q(withdrawn=False) & ~Q(fault="")),
        "withdrawn": ("Withdrawn", Q(withdrawn=True)),
    }
    ORDERS = {
        "name": ("By name", F("name").asc()),
        "views": ("Fewest views first", F("held").asc()),
        "reliability": ("Least reliable first", F("stats__reliability").asc(nulls_last=True)),
        "newest": ("Newest first", F("pk").desc()),
    }
    q = CharFilter("name", "icontains", max_length=200)


@allow(get="collector.view_clip")
def gallery(request: HttpRequest, study: Study) -> HttpResponse:
    listing = Gallery(request.GET, study.clips.all())
    truth = Exists(Reference.objects.filter(clip=OuterRef("pk")))
    page = paged(request, listing.rows().select_related("stats").annotate(has_truth=truth), 36)
    taken = reserved(study)
    cards = [(clip, clip.held - taken[clip.pk]) for clip in page]
    context = listing.context()
    context["filters"] = [
        (key, label, count)
        for key, label, count in context["filters"]
        if count or key == context["shown"] or key not in _ONLY_IF_ANY
    ]
    return show(request, study, "clips", page=page, cards=cards, **context)


@allow(post="collector.change_clip")
def change(request: HttpRequest, study: Study) -> HttpResponse:
    clips, action = study.clips.filter(pk__in=ticked(request)), request.POST.get("action", "")
    if action == "licence":
        changed = set_licence(clips, cleaned(LicenceForm(request.POST))["licence"])
    elif action == "check":
        mended, left = check_again(clips), clips.faulty().count()
        tell = messages.warning if left else messages.success
        tell(request, f"Back in use: {mended}. Still out of use: {left}.")
        return back(request)
    else:
        changed = change_clips(study, clips, action)
    messages.success(request, f"Clips changed: {changed}.")
    return back(request)


@allow(get="collector.view_clip", post="collector.change_clip")
def clip(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    clip = get_object_or_404(study.clips.select_related("stats"), pk=pk)
    if request.method == "POST":
        form = _submit(request, clip)
        if form.is_valid():
            messages.success(request, "The clip is saved.")
            return go("clip", study, pk)
    elif clip.role == Clip.Role.VERIFICATION:
        form = QuestionAndCreditForm(instance=clip)
    else:
        form = CreditForm(instance=clip)
    facts = {
        "views": clip.held - reserved(study)[pk],
        "observers": clip.references.filter(generated=False).count(),
        "has_generated_truth": clip.references.filter(generated=True).exists(),
        "rating": study.ask_rating and clip.views.filter(counts=True).aggregate(mean=Avg("rating"))["mean"],
        "most": MAX_VIEWERS,
        "missing": not default_storage.exists(clip.file),
    }
    return show(request, study, "clip", "clips", clip=clip, form=form, **facts)


@transaction.atomic
def _submit(request: HttpRequest, clip: Clip) -> CreditForm:
    # The form that the page held, since the clip's role may have changed meanwhile.
    kind = QuestionAndCreditForm if "question" in request.POST else CreditForm
    form = kind(request.POST, instance=locked(clip))
    if form.is_valid():
        form.save()
    return form


@allow(get="collector.view_clip")
def video(request: HttpRequest, study: Study, pk: int) -> HttpResponseBase:
    return media.send(request, get_object_or_404(study.clips, pk=pk).file)


@allow(get="collector.view_clip")
def heat(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    return JsonResponse(replay(study, get_object_or_404(study.clips, pk=pk), None))


@allow(get="collector.view_clip")
def thumbnail(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    try:
        picture = thumbnails.thumbnail(get_object_or_404(study.clips, pk=pk))
    except FileNotFoundError:
        raise Http404 from None
    # Pages put the clip's checksum in the address.
    headers = {"Cache-Control": "private, max-age=31536000, immutable"}
    return HttpResponse(picture, content_type="image/jpeg", headers=headers)
