"""The validation report: asking for it, reading it, downloading it and applying its settings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from collector.models import Clip, Reference, Study, View
from processing.console.access import allow
from processing.console.attributes import SEE_ATTRIBUTES, posted_viewers, tallies
from processing.console.pages import attach, cleaned, go, show
from processing.operations.troubles import troubles
from processing.quality import rows
from processing.quality.validation import report, stored, wording
from processing.studies.tuning import apply_suggestion
from salitrace.errors import InputError


class PlanForm(forms.Form):
    target = forms.FloatField(label="CC wanted", min_value=0.01, max_value=0.999, required=False)
    clips = forms.IntegerField(label="Clips", min_value=1, max_value=1_000_000, required=False)


class OthersForm(forms.Form):
    others = forms.ModelMultipleChoiceField(Study.objects.none(), label="Compare with", required=False)

    def __init__(self, study: Study, data: Any = None) -> None:
        super().__init__(data)
        alike = Clip.objects.in_dataset().filter(name__in=study.clips.in_dataset().values("name"))
        self.studies = (
            Study.objects.filter(pk__in=alike.values("study")).exclude(pk=study.pk).order_by("name")
        )
        self.fields["others"].queryset = self.studies  # type: ignore[attr-defined]


# The report shows frames of clips, and no person.
@allow(get="collector.view_clip", post="processing.add_export")
def validation(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        viewers = posted_viewers(request)
        stored.request(study, list(cleaned(OthersForm(study, request.POST))["others"]), viewers)
        return go("subgroup_validation" if viewers else "validation", study)
    return _page(request, study, subgroup=False)


@allow(get=SEE_ATTRIBUTES)
def subgroup_validation(request: HttpRequest, study: Study) -> HttpResponse:
    return _page(request, study, subgroup=True)


def _has_views(study: Study) -> bool:
    return View.objects.filter(session__in=rows.ended(study)).exists()


def _page(request: HttpRequest, study: Study, *, subgroup: bool) -> HttpResponse:
    latest, job = stored.latest(study, subgroup=subgroup), stored.waiting(study, subgroup=subgroup)
    plan_form = PlanForm(request.GET)
    context: dict[str, Any] = {
        "subgroup": subgroup,
        "has_subgroup": subgroup or study.validations.exclude(viewers=[]).exists(),
        "attributes": tallies(request, study),
        "job": job,
        "troubles": troubles(study) if job else [],
        "candidates": [(other, _has_views(other)) for other in OthersForm(study).studies],
        "has_eyes": Reference.objects.filter(clip__study=study, generated=False).exists(),
    }
    if latest:
        context |= report.context(latest, **(plan_form.cleaned_data if plan_form.is_valid() else {}))
        context |= {
            "validation": latest,
            "is_current": stored.is_current(latest),
            "compared": list(latest.others.all()),
            "plan_form": plan_form,
        }
    return show(request, study, "validation", **context)


@allow(get="collector.view_clip")
def download(request: HttpRequest, study: Study, pk: int, file: str) -> HttpResponseBase:
    offered = [stored.latest(study)]
    if request.user.has_perm(SEE_ATTRIBUTES):
        offered.append(stored.latest(study, subgroup=True))
    if not (latest := next((one for one in offered if one and one.pk == pk), None)):
        raise InputError("That report has been replaced or deleted.")
    contents = report.files(latest, **cleaned(PlanForm(request.GET)))
    if file not in (*contents, "validation.zip"):
        raise Http404
    content = contents.get(file) or report.archive(contents)
    # Never shown in place: the page's own styles would be refused here.
    response = HttpResponse(content, content_type="application/octet-stream")
    return attach(response, file, simulated=stored.result_of(latest).simulated)


@allow(post="collector.change_study")
def apply(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    applied = wording.settings(apply_suggestion(study, pk))
    messages.success(request, f"The settings are now {applied}. Verdicts and a new report follow.")
    return go("validation", study)
