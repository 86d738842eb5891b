"""Finding a participant, and erasing them."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from collector.models import Study
from processing import privacy
from processing.console.access import allow
from processing.console.pages import cleaned, go, show
from processing.core.errors import InputError


class WhoForm(forms.Form):
    who = forms.CharField(label="Worker id or pseudonym", max_length=200)


@allow(get="collector.delete_participant", post="collector.delete_participant")
def erasure(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        return show(request, study, "privacy")
    # Looking someone up is a POST too, which keeps their id out of access logs and the browser's history.
    who = cleaned(WhoForm(request.POST))["who"]
    people = privacy.find(study, who)
    if not people:
        raise InputError("This study has nobody with that id or pseudonym.")
    if "confirm" in request.POST:
        erased = privacy.erase(study, people)
        messages.success(request, f"Erased. Sessions: {erased.sessions}. Views: {erased.views}.")
        return go("privacy", study)
    elsewhere = Study.objects.filter(participants__worker_id__iexact=people[0].worker_id).exclude(pk=study.pk)
    found = {
        "who": who,
        "people": people,
        "holdings": privacy.holdings(people),
        "elsewhere": elsewhere.distinct(),
    }
    return show(request, study, "privacy", **found)
