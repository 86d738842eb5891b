from django.db import models


class TruthTable(models.Model):
    """A table of eye-tracking truth that was uploaded in the console, and what became of it."""

    study = models.ForeignKey("collector.Study", models.CASCADE, related_name="truth_tables")
    name = models.CharField(max_length=255)
    file = models.CharField(max_length=200, help_text="Its name in storage, until it has been read.")
    width = models.PositiveIntegerField(null=True, blank=True)
    height = models.PositiveIntegerField(null=True, blank=True)
    outcome = models.TextField(blank=True, help_text="Empty while it waits.")
    refused = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name
