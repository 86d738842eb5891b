"""The ledger of what was issued. It outlives erasure, so that nobody is paid twice."""

from django.conf import settings
from django.db import models


class Payout(models.Model):
    """One file for a crowd platform. It can be written again from its payments."""

    class Kind(models.TextChoices):
        APPROVAL = "approval", "Prolific approvals"
        EXTRA = "extra", "Prolific bonuses for further work"
        SCREENING = "screening", "Prolific bonuses for screening"
        REWARD = "reward", "Prolific bonuses for usable sessions"
        CODES = "codes", "Codes to accept on other platforms"

    study = models.ForeignKey("collector.Study", models.PROTECT, related_name="payouts")
    kind = models.CharField(max_length=9, choices=Kind)
    amount = models.DecimalField(max_digits=7, decimal_places=2, help_text="For each payment.")
    currency = models.CharField(max_length=3)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.get_kind_display()}, file {self.pk}"


class Payment(models.Model):
    class Purpose(models.TextChoices):
        WORK = "work"
        SCREENING = "screening"
        REWARD = "reward"

    payout = models.ForeignKey(Payout, models.CASCADE, related_name="payments")
    session = models.ForeignKey("collector.Session", models.SET_NULL, null=True, related_name="payments")
    purpose = models.CharField(max_length=9, choices=Purpose)
    payee = models.CharField(max_length=64, help_text="A one-way hash of the study and the worker's id.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "purpose"], name="paid_once")]

    def __str__(self) -> str:
        return f"Payment {self.pk}"
