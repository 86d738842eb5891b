from django.urls import reverse

from collector.models import Attribute
from tests.processing.console.conftest import judged
from tests.support.factories import make_study


def test_ages_are_offered_by_their_band(admin_client):
    study = make_study()
    for age in ("22", "26", "31"):
        Attribute.objects.create(participant=judged(study).participant, name="age", value=age)
    [tally] = admin_client.get(reverse("console:export", args=[study.name])).context["attributes"]
    assert (tally.people, tally.values) == (3, [("25-34", 2), ("under 25", 1)])
