"""The questions of the generated verification clips. They are stored in English, and the page translates."""

from django.utils.translation import gettext_noop

GENERATED = (
    gettext_noop("Which shape was on the fish?"),
    gettext_noop("Which shape was on the balloon?"),
    gettext_noop("Which shape was on the flying saucer?"),
    gettext_noop("Which shape was on the bird?"),
    gettext_noop("A star"),
    gettext_noop("A triangle"),
    gettext_noop("A square"),
    gettext_noop("A cross"),
    gettext_noop("A moon"),
)
