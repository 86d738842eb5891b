from django.db import models

from collector.models.fields import number, whole


class QualitySettings(models.Model):
    """What makes a view or a session unusable, and when a clip has enough of them."""

    min_movement_rate = number(3, 0, 60, "A view with fewer cursor movements a second is dropped.")
    max_outside = number(0.5, 0, 1, "A view is dropped if over this share of it lies outside the picture.")
    max_dropped_frames = number(
        0.25, 0, 1, "A view is dropped if over this share of its frames was not shown."
    )
    max_interruptions = whole(
        0, 0, 100, "A view is dropped if it was paused more often, by a stall or by leaving full screen."
    )
    max_wrong_answers = whole(1, 0, 20, "A session with more wrong answers to the questions is excluded.")
    min_agreement = number(
        0.35,
        0,
        0.9,
        "How strict the comparison with other viewers is, from 0 (chance) to 1 (a typical viewer). A session "
        "below this is excluded if it also lies far below the study's others. 0 turns the comparison off.",
    )
    target_reliability = number(
        0, 0, 0.99, "Stop each clip at this reliability, such as 0.9, in place of a fixed count. 0 is off."
    )
    min_views = whole(20, 4, 10_000, "With a target reliability: the least views of a clip.")
    max_views = whole(100, 4, 10_000, "With a target reliability: the most views of a clip.")

    class Meta:
        abstract = True
