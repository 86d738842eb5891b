"""The ledger of what was issued. It outlives erasure, so that nobody is paid twice."""

from django.conf import settings
from django.db import models


class Payout(models.Model):
    """Payments of one kind and amount, issued together for one study on a platform."""

    class Kind(models.TextChoices):
        APPROVAL = "approval", "Prolific approvals"
        EXTRA = "extra", "Prolific bonuses for further work"
        SCREENING = "screening", "Prolific bonuses for screening"
        REWARD = "reward", "Prolific bonuses for usable sessions"
        CODES = "codes", "Codes to accept on other platforms"

    study = models.ForeignKey("collector.Study", models.PROTECT, related_name="payouts")
    kind = models.CharField(max_length=9, choices=Kind)
    platform_study = models.CharField(max_length=200, blank=True, help_text="Prolific's id, if it is known.")
    by_submission = models.BooleanField(
        default=False, help_text="It names submissions, and not participants."
    )
    version = models.PositiveSmallIntegerField(default=2, help_text="Of its file: see processing.pay.files.")
    amount = models.DecimalField(max_digits=7, decimal_places=2, help_text="For each payment.")
    currency = models.CharField(max_length=3)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    delivered_at = models.DateTimeField(null=True, help_text="When it first left the site, if that is known.")

    voided_at = models.DateTimeField(null=True)
    voided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    void_reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.get_kind_display()}, {self.noun} {self.pk}"

    @property
    def is_transfer(self) -> bool:
        """Whether it goes through Prolific's API, and not as a file."""
        return hasattr(self, "transfer")

    @property
    def noun(self) -> str:
        return "transfer" if self.is_transfer else "file"

    @property
    def may_be_delivered(self) -> bool:
        """Nothing recorded the downloads of version 1, and a restore forgets those after its backup."""
        if self.delivered_at or self.version == 1:
            return True
        return any(restore.at > self.at for restore in self.study.restores.all())

    @property
    def is_only_a_record(self) -> bool:
        """Nothing is issued while pay is held, so one made then records what the platform had paid."""
        holds = self.study.restores.all()
        return any(hold.at <= self.at <= (hold.released_at or self.at) for hold in holds)


class Payment(models.Model):
    class Purpose(models.TextChoices):
        WORK = "work"  # a finished session
        PART = "part"  # an unfinished one
        SCREENING = "screening"
        REWARD = "reward"

    payout = models.ForeignKey(Payout, models.CASCADE, related_name="payments")
    session = models.ForeignKey("collector.Session", models.SET_NULL, null=True, related_name="payments")
    purpose = models.CharField(max_length=9, choices=Purpose)
    void = models.BooleanField(
        default=False, help_text="With its payout, or alone if Prolific's API did not make it."
    )
    # These two serve a transfer through Prolific's API, which is settled by reading back.
    confirmed = models.BooleanField(default=False, help_text="Prolific shows it as made.")
    bonuses_before = models.DecimalField(
        max_digits=10,
        decimal_places=2,
        default=0,
        help_text="What its submission had had before it was sent.",
    )

    # As they were when it was issued, since a session's can change. An erasure empties them.
    worker_id = models.CharField(max_length=200, blank=True)
    submission_id = models.CharField(max_length=200, blank=True)
    code = models.CharField(max_length=64, blank=True)

    payee = models.CharField(max_length=64, help_text="A one-way hash of the study and the worker's id.")
    submission_hash = models.CharField(max_length=64, blank=True, help_text="Likewise, of the submission's.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session", "purpose"], condition=models.Q(void=False), name="paid_once"
            )
        ]

    def __str__(self) -> str:
        return f"Payment {self.pk}"


class RestoreQuerySet(models.QuerySet["Restore"]):
    def holding_pay(self) -> "RestoreQuerySet":
        return self.filter(released_at=None)


class Restore(models.Model):
    """The study came back from a backup, so its ledger may lack payments. See `processing.pay.restores`."""

    study = models.ForeignKey("collector.Study", models.CASCADE, related_name="restores")
    at = models.DateTimeField(auto_now_add=True)
    released_at = models.DateTimeField(null=True, help_text="When a person said that the ledger is whole.")
    released_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    objects = RestoreQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Restore {self.pk}"
