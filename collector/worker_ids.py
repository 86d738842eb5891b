"""The ids by which crowd platforms name a person, a submission or a study."""

import unicodedata

# The browser makes such an id for someone whose link carries none.
ANONYMOUS = "anonymous-"
MAX_LENGTH = 200


def normal_form(text: str) -> str:
    """The one spelling of an id: no capitals, no spaces and no invisible characters."""
    if text.isascii() and text.isalnum():  # as nearly all are, and a list check spells tens of thousands
        return text.lower()
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(char for char in folded if char.isprintable() and not char.isspace())


def is_filled_in(text: str) -> bool:
    """Braces mark a placeholder that the platform left as it was. All who came by it would be one person."""
    normal = normal_form(text)
    return bool(normal) and max(len(text), len(normal)) <= MAX_LENGTH and not {"{", "}", "\0"} & set(text)


def is_anonymous(text: str) -> bool:
    return normal_form(text).startswith(ANONYMOUS)
