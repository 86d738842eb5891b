"""Prolific's own words and units, from its OpenAPI file of July 2026. It counts money in pence or cents."""

from datetime import datetime
from decimal import Decimal
from math import ceil
from typing import Any

from msgspec import Struct

from collector.models import ProlificSubmission

State = ProlificSubmission.State

LINK_PARAMETERS = (
    "PROLIFIC_PID={{%PROLIFIC_PID%}}",
    "STUDY_ID={{%STUDY_ID%}}",
    "SESSION_ID={{%SESSION_ID%}}",
)
LONGEST_LIST = 200  # of bonuses, as Prolific advises. It takes more approvals, but one size serves both.

# A study's statuses, and the moves between them.
UNPUBLISHED, ACTIVE, PAUSED = "UNPUBLISHED", "ACTIVE", "PAUSED"
ENDED = ("AWAITING REVIEW", "COMPLETED")
PUBLISH, PAUSE, START = "PUBLISH", "PAUSE", "START"

_STATES = {
    "RESERVED": State.WORKING,
    "ACTIVE": State.WORKING,
    "AWAITING REVIEW": State.HANDED_IN,
    "APPROVED": State.APPROVED,
    "SCREENED OUT": State.SCREENED_OUT,
    "RETURNED": State.RELEASED,
    "REJECTED": State.RELEASED,
    "TIMED-OUT": State.RELEASED,
}


def pence(amount: Decimal) -> int:
    return int(amount * 100)


def from_pence(amount: float) -> Decimal:
    """Rounded up, so that no cost is ever counted short."""
    return Decimal(ceil(round(amount, 6))).scaleb(-2)


class Action(Struct):
    action: str = ""
    fixed_screen_out_reward: float = 0
    slots: int = 0


class Code(Struct):
    code: str | None = None
    actions: list[Action] = []


class RemoteStudy(Struct):
    id: str
    status: str
    external_study_url: str
    total_available_places: float
    estimated_completion_time: float
    reward: float
    completion_codes: list[Code] = []
    submissions_config: dict[str, Any] | None = None
    is_external_study_url_secure: bool | None = False

    @property
    def at_once(self) -> int | None:
        return (self.submissions_config or {}).get("max_concurrent_submissions")

    @property
    def screening(self) -> Decimal:
        actions = [action for code in self.completion_codes for action in code.actions]
        return from_pence(sum(action.fixed_screen_out_reward * action.slots for action in actions))


class RemoteSubmission(Struct):
    id: str
    participant_id: str
    status: str
    started_at: datetime | None = None
    study_code: str | None = None
    return_requested: datetime | None = None

    @property
    def state(self) -> str:
        return _STATES.get(self.status, State.OTHER)


class Amount(Struct):
    amount: float = 0
    currency: str = ""


class Costs(Struct):
    """Each is made up of rewards, fees and tax."""

    rewards: dict[str, Amount] = {}
    bonuses: dict[str, Amount] = {}


class Quote(Struct):
    """A list of bonuses that is set up, and not paid yet."""

    id: str
    total_amount: float
    amount: float | None = None


def completion_code(code: str) -> dict[str, Any]:
    return _code(code, "COMPLETED", "MANUALLY_REVIEW")


def screen_out_code(code: str, reward: Decimal | None, slots: int) -> dict[str, Any]:
    if not reward:
        reason = "Your device or the checks at the start did not allow you to take part."
        return _code(code, "INCOMPATIBLE_DEVICE", "REQUEST_RETURN", return_reason=reason)
    pay = {"fixed_screen_out_reward": pence(reward), "slots": slots}
    return _code(code, "FIXED_SCREENOUT", "FIXED_SCREEN_OUT_PAYMENT", **pay)


def _code(code: str, kind: str, action: str, **details: Any) -> dict[str, Any]:
    return {"code": code, "code_type": kind, "actions": [{"action": action, **details}]}
