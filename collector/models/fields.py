"""Fields for a study's settings: each has a default, a range and an explanation."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


def _within(least: float, most: float) -> list:
    return [MinValueValidator(least), MaxValueValidator(most)]


def whole(default: int, least: int, most: int, help_text: str) -> "models.IntegerField[int, int]":
    return models.IntegerField(default=default, validators=_within(least, most), help_text=help_text)


def number(default: float, least: float, most: float, help_text: str) -> "models.FloatField[float, float]":
    return models.FloatField(default=default, validators=_within(least, most), help_text=help_text)


def switch(default: bool, help_text: str) -> "models.BooleanField[bool, bool]":
    return models.BooleanField(default=default, help_text=help_text)
