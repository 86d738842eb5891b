"""The filter's vocabulary, for verdicts, reports and pages."""

# Why one view is dropped.
FLAWS = {
    "copied": "copied from another session",
    "still": "too little movement",
    "outside": "too long outside the picture",
    "dropped": "too many dropped frames",
    "interrupted": "interrupted",
}

# Why a session is excluded or pending.
REASONS = {
    "abandoned": "Did not finish",
    "sound": "Failed the sound check",
    "questions": "Wrong answers to the verification questions",
    "copied": "Tracks copied from another session",
    "inactive": "Cursor at rest or outside the picture",
    "playback": "Poor or interrupted playback",
    "truth": "Did not follow the verification clips",
    "agreement": "Agrees with other viewers little more than chance would",
    "lapse": "Stopped following for part of the session",
    "thin": "Too little evidence yet",
}

SCORES = {
    "views": "Views",
    "dropped_views": "Views dropped",
    "movement": "Movements a second",
    "agreement": "Agreement with other viewers (0 is chance, 1 is typical)",
    "weakest": "Agreement on the weakest part of the session",
    "truth": "Agreement with the truth (0 is chance, 1 is typical)",
}
