from django.db import models

from collector.models.fields import number, whole


class QualitySettings(models.Model):
    """What makes a view or a session unusable, and when a clip has enough of them."""

    min_movement_rate = number(3, 0, 60, "A view with fewer cursor movements a second is dropped.")
    target_reliability = number(
        0, 0, 0.99, "Stop each clip at this reliability, such as 0.9, in place of a fixed count. 0 is off."
    )
    min_views = whole(20, 4, 10_000, "With a target reliability: the least views of a clip.")
    max_views = whole(100, 4, 10_000, "With a target reliability: the most views of a clip.")

    class Meta:
        abstract = True
