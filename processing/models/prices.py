"""What a session pays and costs. A linked study on Prolific has the last word on both."""

from decimal import Decimal

from collector.models import Study
from processing.models.prolific import Recruitment


def session_cost(study: Study) -> Decimal:
    """For estimates. Prolific's figure includes its fees."""
    linked = Recruitment.objects.filter(pk=study.pk, currency__in=("", study.currency)).first()
    return linked.place_cost if linked else study.pay_per_session


def session_reward(study: Study, platform_study: str) -> Decimal:
    """What someone gets who came through this study of a platform."""
    linked = Recruitment.objects.filter(pk=study.pk, link__prolific_id=platform_study).first()
    return linked.reward if linked else study.pay_per_session
