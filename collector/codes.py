import secrets

from django.utils.crypto import get_random_string


def new_code() -> str:
    """A code for people to copy, without the characters that look alike."""
    # A letter comes first, so that no spreadsheet reads the code as a number.
    return "C" + get_random_string(7, "ABCDEFGHJKMNPQRSTUVWXYZ23456789")


def new_key() -> str:
    return secrets.token_hex(8)


def new_pseudonym() -> str:
    return "p" + secrets.token_hex(6)


def new_seed() -> int:
    return secrets.randbits(63)
