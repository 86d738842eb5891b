"""What the filter computed, and what people decided. Only decisions cannot be computed again."""

from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.db.models import Case, F, Value, When
from django.db.models.functions import Coalesce

if TYPE_CHECKING:
    from collector.models import Session


class Status(models.TextChoices):
    USABLE = "usable"
    PENDING = "pending"
    EXCLUDED = "excluded"


class Verdict(models.Model):
    """The computed judgement of a session that has ended."""

    Status = Status

    session = models.OneToOneField(
        "collector.Session", models.CASCADE, primary_key=True, related_name="verdict"
    )
    status = models.CharField(max_length=8, choices=Status)
    codes = models.JSONField(default=list, help_text="Keys of `processing.core.quality_reasons.REASONS`.")
    reasons = models.JSONField(default=list, help_text="One plain sentence for each code.")
    scores = models.JSONField(
        default=dict, help_text="By the keys of `processing.core.quality_reasons.SCORES`."
    )
    doubt = models.FloatField(default=0, help_text="From 0, a clear case, to 1, right at a threshold.")
    payable = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.status


class Decision(models.Model):
    """A person's word on a session. An empty `use` or `pay` leaves that question to the verdict."""

    session = models.OneToOneField(
        "collector.Session", models.CASCADE, primary_key=True, related_name="decision"
    )
    use = models.BooleanField(null=True)
    pay = models.BooleanField(null=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    why = models.TextField(blank=True)
    at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"use: {self.use}, pay: {self.pay}"


class ViewScore(models.Model):
    """Small rows that hold all that judging needs of a view, so that each track is decoded once."""

    view = models.OneToOneField("collector.View", models.CASCADE, primary_key=True, related_name="score")
    session = models.ForeignKey("collector.Session", models.CASCADE, related_name="view_scores")
    clip = models.ForeignKey("collector.Clip", models.CASCADE, related_name="view_scores")
    position = models.PositiveIntegerField(default=0)
    basis = models.CharField(max_length=16, help_text="A digest of the settings behind `path`.")
    finished = models.BooleanField(default=True, help_text="Whether its session was, when it was measured.")
    path = models.BinaryField(help_text="See processing.core.quality_views.")

    movement = models.FloatField(null=True, help_text="Cursor movements a second. Empty for eye data.")
    outside = models.FloatField(default=0, help_text="Share of the time outside the picture.")
    dropped = models.FloatField(default=0, help_text="Share of the frames that were not shown.")
    pauses = models.PositiveIntegerField(default=0)
    reloaded = models.BooleanField(default=False, help_text="It was started, and then watched anew.")
    answer = models.PositiveSmallIntegerField(null=True)

    agreement = models.FloatField(null=True, help_text="With the other viewers: 0 is chance, 1 is typical.")
    truth = models.FloatField(null=True, help_text="Likewise, with the clip's truth.")
    copy_of = models.BigIntegerField(null=True, help_text="The earlier session that has the same track.")
    flaw = models.CharField(max_length=16, blank=True, help_text="Why the view is dropped: a key of `FLAWS`.")

    def __str__(self) -> str:
        return self.flaw or "sound"


class ClipStats(models.Model):
    clip = models.OneToOneField("collector.Clip", models.CASCADE, primary_key=True, related_name="stats")
    views = models.PositiveIntegerField(default=0, help_text="The counted views behind `reliability`.")
    reliability = models.FloatField(null=True, help_text="Split-half CC with the Spearman–Brown correction.")
    basis = models.CharField(max_length=16, help_text="A digest of those views and of the settings.")

    class Meta:
        verbose_name_plural = "clip stats"

    def __str__(self) -> str:
        return f"reliability {self.reliability} from {self.views} views"


class ClipComparison(models.Model):
    """The comparison of a clip's views with each other, kept until they change."""

    clip = models.OneToOneField("collector.Clip", models.CASCADE, primary_key=True, related_name="comparison")
    basis = models.CharField(max_length=16, help_text="A digest of the views, the truth and the settings.")
    views = models.BinaryField(help_text="Records: see processing.quality.comparing.")
    backdrop = models.BinaryField(help_text="See processing.core.quality_agreement.")

    def __str__(self) -> str:
        return self.basis


class Judged(models.Model):
    """The state of a study when its verdicts were last brought up to date."""

    study = models.OneToOneField("collector.Study", models.CASCADE, primary_key=True, related_name="judged")
    basis = models.CharField(max_length=16, help_text="A digest of all that verdicts depend on.")
    wanted = models.BigIntegerField(default=0, help_text="The sum of the clips' `wanted` afterwards.")
    norms = models.JSONField(default=dict, help_text="By score: the middle and deviation of those who tried.")
    rest_until = models.DateTimeField(help_text="The background job does not start again before this.")

    def __str__(self) -> str:
        return self.basis


def with_status(sessions: "models.QuerySet[Session]") -> "models.QuerySet[Any]":
    """Adds `effective_status` and `effective_pay`: a person's decision, or else the verdict.

    Without either, a session that ended early is excluded, any other is pending, and pay is None.
    """
    return sessions.annotate(
        effective_status=Case(
            When(decision__use=True, then=Value(Status.USABLE.value)),
            When(decision__use=False, then=Value(Status.EXCLUDED.value)),
            When(state__in=("abandoned", "screened_out"), then=Value(Status.EXCLUDED.value)),
            When(state="open", then=Value(Status.PENDING.value)),
            default=Coalesce(F("verdict__status"), Value(Status.PENDING.value)),
        ),
        effective_pay=Coalesce(F("decision__pay"), F("verdict__payable")),
    )
