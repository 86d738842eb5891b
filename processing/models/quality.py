"""What the filter computed, and what people decided. Only decisions cannot be computed again."""

from typing import Any, ClassVar

from django.conf import settings
from django.db import models
from django.db.models import Case, Exists, F, FilteredRelation, OuterRef, Q, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from collector.models import Session


class Status(models.TextChoices):
    USABLE = "usable"
    PENDING = "pending"
    EXCLUDED = "excluded"


class Verdict(models.Model):
    """The computed judgement of a session that has ended."""

    session = models.OneToOneField(
        "collector.Session", models.CASCADE, primary_key=True, related_name="verdict"
    )
    session_state = models.CharField(
        max_length=12,
        default="finished",
        help_text="The verdict holds only while the session is in this state.",
    )
    status = models.CharField(max_length=8, choices=Status)
    codes = models.JSONField(default=list, help_text="Keys of `processing.core.quality.reasons.REASONS`.")
    reasons = models.JSONField(default=list, help_text="One plain sentence for each code.")
    scores = models.JSONField(
        default=dict, help_text="By the keys of `processing.core.quality.reasons.SCORES`."
    )
    doubt = models.FloatField(default=0, help_text="From 0, a clear case, to 1, right at a threshold.")
    payable = models.BooleanField(default=True, help_text="If not, it is paid only on a person's decision.")
    has_usable_view = models.BooleanField(default=True, help_text="Whether any of its views has no flaw.")

    def __str__(self) -> str:
        return self.status


class Decision(models.Model):
    """A person's answer to one question about a session. A change of mind is a new record."""

    class Question(models.TextChoices):
        USE = "use"
        PAY = "pay"
        RETURNED = "returned"  # whether its submission has been returned or rejected on the platform

    WORDS: ClassVar[dict[str, dict[bool | None, str]]] = {
        Question.USE: {True: "Kept", False: "Excluded", None: "Use left to the filter"},
        Question.PAY: {True: "To be paid", False: "Not to be paid", None: "Pay left to the filter"},
        Question.RETURNED: {True: "Settled on Prolific", None: "Not settled on Prolific"},
    }

    session = models.ForeignKey("collector.Session", models.CASCADE, related_name="decisions")
    question = models.CharField(max_length=8, choices=Question)
    answer = models.BooleanField(null=True, help_text="Empty takes the earlier answer back.")
    session_state = models.CharField(max_length=12, default="finished", help_text="As it was at the time.")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    why = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)
    latest = models.BooleanField(default=True, help_text="No later record answers the same question.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session", "question"], condition=Q(latest=True), name="one_answer_per_question"
            )
        ]

    def __str__(self) -> str:
        return self.WORDS[self.question][self.answer]


class ViewScore(models.Model):
    """Small rows that hold all that judging needs of a view, so that each track is decoded once."""

    view = models.OneToOneField("collector.View", models.CASCADE, primary_key=True, related_name="score")
    session = models.ForeignKey("collector.Session", models.CASCADE, related_name="view_scores")
    clip = models.ForeignKey("collector.Clip", models.CASCADE, related_name="view_scores")
    position = models.PositiveIntegerField(default=0)
    input_hash = models.CharField(max_length=16, help_text="A digest of the settings behind `path`.")
    finished = models.BooleanField(default=True, help_text="Whether its session was, when it was measured.")
    path = models.BinaryField(help_text="See processing.core.quality.views.")

    movement = models.FloatField(null=True, help_text="Cursor movements a second. Empty for eye data.")
    outside = models.FloatField(default=0, help_text="Share of the time outside the picture.")
    dropped = models.FloatField(default=0, help_text="Share of the frames that were not shown.")
    pauses = models.PositiveIntegerField(default=0)
    reloaded = models.BooleanField(default=False, help_text="It was started, and then watched anew.")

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
    input_hash = models.CharField(max_length=16, help_text="A digest of those views and of the settings.")

    class Meta:
        verbose_name_plural = "clip stats"

    def __str__(self) -> str:
        return f"reliability {self.reliability} from {self.views} views"


class ClipComparison(models.Model):
    """The comparison of a clip's views with each other, kept until they change."""

    clip = models.OneToOneField("collector.Clip", models.CASCADE, primary_key=True, related_name="comparison")
    input_hash = models.CharField(
        max_length=16, help_text="A digest of the views, the truth and the settings."
    )
    views = models.BinaryField(help_text="Records: see processing.quality.comparing.")

    def __str__(self) -> str:
        return self.input_hash


class Judged(models.Model):
    """The state of a study when its verdicts were last brought up to date."""

    study = models.OneToOneField("collector.Study", models.CASCADE, primary_key=True, related_name="judged")
    input_hash = models.CharField(max_length=16, help_text="A digest of all that verdicts depend on.")
    wanted = models.BigIntegerField(default=0, help_text="The sum of the clips' `wanted` afterwards.")
    rest_until = models.DateTimeField(help_text="The background job does not start again before this.")

    def __str__(self) -> str:
        return self.input_hash


def latest_decision(question: str) -> FilteredRelation:
    """For a query of sessions: joins the decision that stands on this question."""
    return FilteredRelation("decisions", condition=Q(decisions__question=question, decisions__latest=True))


def _use_decision() -> FilteredRelation:
    """The one that stands. A Keep of unfinished work lapses when that finishes, and an exclusion does not."""
    holds = Q(decisions__session_state=F("state")) | Q(decisions__answer=False)
    return FilteredRelation("decisions", condition=latest_decision(Decision.Question.USE).condition & holds)


def decisions_on_use() -> models.QuerySet[Decision]:
    """Those that stand."""
    session = Session.objects.filter(pk=OuterRef("session")).annotate(standing=_use_decision())
    return Decision.objects.filter(Exists(session.filter(standing__pk=OuterRef("pk"))))


def with_status(sessions: models.QuerySet[Session]) -> models.QuerySet[Any]:
    """Adds to each session:

    `effective_status`: a person's decision on its use, or else its verdict. Without either, one that ended
    early is excluded, and any other is pending. A decision cannot make usable what has no usable view.

    `outcome`: the one heading under which every page counts it. That is its status if it finished or is
    usable, and otherwise its state.

    Filters and `values` can also reach `use_decision` and `judgement`. The latter is its verdict, unless that
    was made for another state: an abandoned session can be taken up again, and finish.
    """
    joined = sessions.annotate(
        use_decision=_use_decision(),
        judgement=FilteredRelation("verdict", condition=Q(verdict__session_state=F("state"))),
    )
    kept = When(
        Q(use_decision__answer=True, judgement__has_usable_view=True), then=Value(Status.USABLE.value)
    )
    if_finished = Case(
        When(use_decision__answer=False, then=Value(Status.EXCLUDED.value)),
        default=Coalesce(F("judgement__status"), Value(Status.PENDING.value)),
    )
    return joined.annotate(
        effective_status=Case(
            kept,
            When(state="finished", then=if_finished),
            When(state="open", then=Value(Status.PENDING.value)),
            default=Value(Status.EXCLUDED.value),
        ),
        outcome=Case(kept, When(state="finished", then=if_finished), default=F("state")),
    )


def status_of(use: bool | None, verdict_status: str, has_usable_view: bool) -> str:
    """What `with_status` calls `effective_status`, for a verdict that is not stored."""
    if use and has_usable_view:
        return Status.USABLE.value
    return Status.EXCLUDED.value if use is False else verdict_status


def standing_verdict(session: Session) -> Verdict | None:
    """What `with_status` calls `judgement`, for a session that has been loaded."""
    verdict = getattr(session, "verdict", None)
    return verdict if verdict and verdict.session_state == session.state else None
