import hashlib
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from collector.codes import new_pseudonym, new_seed
from collector.models.clip import Clip
from collector.models.study import Study

Step = dict[str, Any]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Consent(models.Model):
    """A consent text as someone agreed to it."""

    version = models.CharField(primary_key=True, max_length=16)
    text = models.TextField()

    def __str__(self) -> str:
        return self.version

    @classmethod
    def of(cls, study: Study) -> "Consent":
        return cls(version=digest(study.consent_text)[:16], text=study.consent_text)


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants", db_index=False)
    worker_id = models.CharField(max_length=200, help_text="From the platform, or from an imported table.")
    pseudonym = models.CharField(max_length=16, default=new_pseudonym, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "worker_id"], name="one_row_per_worker")]

    def __str__(self) -> str:
        return self.worker_id


class Session(models.Model):
    class Kind(models.TextChoices):
        CROWD = "crowd"
        IMPORTED = "imported"
        PREVIEW = "preview"

    class State(models.TextChoices):
        OPEN = "open"
        FINISHED = "finished"
        SCREENED_OUT = "screened_out"
        ABANDONED = "abandoned"

    study = models.ForeignKey(Study, models.CASCADE, related_name="sessions", db_index=False)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="sessions")
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.CROWD)
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    token_hash = models.CharField(max_length=64, null=True, unique=True, editable=False)
    seed = models.BigIntegerField(default=new_seed, editable=False)  # secret: it gives the checks' answers
    consent = models.ForeignKey(Consent, models.PROTECT, null=True, blank=True, db_index=False)
    submission_id = models.CharField(max_length=200, blank=True)
    prolific = models.BooleanField(default=False)
    code = models.CharField(max_length=32, blank=True, help_text="What the assessor was given at the end.")

    # The steps to take (see collector.plan), and the index of the current one.
    plan = models.JSONField(default=list, editable=False)
    step = models.PositiveIntegerField(default=0)
    stage = models.CharField(max_length=16, blank=True, help_text="The step's kind: where a session ended.")
    clip_count = models.PositiveIntegerField(default=0, help_text="Clips assigned. 0 during screening.")
    # Each attempt's result, by kind: {"sound": [bool], "reaction": [share inside], "sound_halfway": [bool]}
    checks = models.JSONField(default=dict, blank=True)
    device = models.JSONField(default=dict, blank=True)
    browser = models.CharField(max_length=40, blank=True)

    started_at = models.DateTimeField(default=timezone.now)
    active_at = models.DateTimeField(default=timezone.now, help_text="When the current step began.")
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        # No column that an upload changes is indexed, so PostgreSQL updates the row in place.
        indexes = [models.Index(fields=["study", "state"], name="sessions_by_state")]
        constraints = [
            models.CheckConstraint(
                condition=~Q(state="finished") | Q(finished_at__isnull=False), name="finished_has_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Session {self.pk}"

    @property
    def clip_ids(self) -> list[int]:
        return [step["clip"] for step in self.plan if step["kind"] == "clip"]


class View(models.Model):
    """One person's viewing of one clip. Its track is never changed."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="views", db_index=False)
    clip = models.ForeignKey(Clip, models.RESTRICT, related_name="views")
    position = models.PositiveIntegerField(default=0, help_text="Its place in the session, from 1.")
    track = models.BinaryField(help_text="See collector.tracks.")
    gaze = models.BooleanField(default=False, help_text="From an eye tracker, not from a cursor.")
    counts = models.BooleanField(
        default=False, help_text="It fills one of the clip's places, and is exported."
    )

    dropped_frames = models.PositiveIntegerField(default=0)
    interruptions = models.JSONField(default=list, blank=True)  # [{"kind": str, "t_ms": int}]
    screen = models.JSONField(default=dict, blank=True)  # width and height in CSS pixels, and their ratio
    answer = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Index of the choice made.")
    rating = models.PositiveSmallIntegerField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "clip"], name="one_view_per_clip")]

    def __str__(self) -> str:
        return f"View {self.pk}"

    def shift_ms(self, study: Study) -> int:
        return 0 if self.gaze else study.shift_ms
