"""Requests to Prolific. A failure's class says whether the request may have had its effect.

Never call it in a transaction: on SQLite, assessors' uploads would wait for Prolific.
"""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from itertools import count
from typing import Any, Self, TypeVar

import httpx
import msgspec
from django.conf import settings
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from processing.pay.prolific import terms
from salitrace.errors import InputError

Reply = TypeVar("Reply")
TIMEOUT_SECONDS = 20.0
FIRST_WAIT_SECONDS = 1.0  # it doubles with each attempt
_ATTEMPTS = 4
_PAGE = 100
_QUOTED_PLACES = 1000  # so that a fee's fraction of a penny shows
_certificates = cache(httpx.create_ssl_context)  # loading them takes longer than a request


class ProlificError(InputError):
    """Its message holds neither the token nor anyone's id, so it may be stored and shown."""


class Refused(ProlificError):
    """Prolific said no, and did nothing."""

    status = 400


class NotTaken(ProlificError):
    """Prolific was out of reach or too busy, and did nothing. The request may be made again."""


class Unanswered(ProlificError):
    """No usable answer came. Prolific may or may not have done it."""


class _Page(msgspec.Struct):
    results: list[terms.RemoteSubmission]
    links: dict[str, Any] | None = msgspec.field(name="_links", default=None)


class _Detail(msgspec.Struct):
    bonus_payments: list[float] = []


class _Price(msgspec.Struct):
    total_cost: float


class _Keys(msgspec.Struct):
    keys: list[dict[str, Any]]


def require_token() -> None:
    if not settings.PROLIFIC_TOKEN:
        raise InputError("Set SALITRACE_PROLIFIC_TOKEN to a token from Prolific's “API tokens” page.")
    if not re.fullmatch(r"[!-~]+", settings.PROLIFIC_TOKEN):
        raise InputError("SALITRACE_PROLIFIC_TOKEN holds a space or a character that no token has.")


class Prolific:
    def __init__(self) -> None:
        require_token()
        self._http = httpx.Client(
            base_url=settings.PROLIFIC_URL,
            headers={"Authorization": f"Token {settings.PROLIFIC_TOKEN}"},
            timeout=TIMEOUT_SECONDS,
            verify=_certificates(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def study(self, study_id: str) -> terms.RemoteStudy:
        return _read(self._send("GET", f"/api/v1/studies/{study_id}/"), terms.RemoteStudy)

    def create(self, draft: dict[str, Any]) -> terms.RemoteStudy:
        return _read(self._send("POST", "/api/v1/studies/", draft), terms.RemoteStudy)

    def delete_draft(self, study_id: str) -> None:
        self._send("DELETE", f"/api/v1/studies/{study_id}/")

    def move(self, study_id: str, action: str) -> terms.RemoteStudy:
        reply = self._send("POST", f"/api/v1/studies/{study_id}/transition/", {"action": action})
        return _read(reply, terms.RemoteStudy)

    def set_places(self, study_id: str, total: int) -> terms.RemoteStudy:
        reply = self._send("PATCH", f"/api/v1/studies/{study_id}/", {"total_available_places": total})
        return _read(reply, terms.RemoteStudy)

    def set_at_once(self, study: terms.RemoteStudy, people: int) -> None:
        config = (study.submissions_config or {}) | {"max_concurrent_submissions": people}
        self._send("PATCH", f"/api/v1/studies/{study.id}/", {"submissions_config": config})

    def place_cost(self, reward: Decimal) -> Decimal:
        """With this account's fees and tax."""
        body = {"reward": terms.pence(reward), "total_available_places": _QUOTED_PLACES}
        price = _read(self._send("POST", "/api/v1/study-cost-calculator/", body, harmless=True), _Price)
        return terms.from_pence(price.total_cost / _QUOTED_PLACES)

    def costs(self, study_id: str) -> terms.Costs:
        return _read(self._send("GET", f"/api/v1/studies/{study_id}/cost/"), terms.Costs)

    def submissions(self, study_id: str) -> Iterator[terms.RemoteSubmission]:
        # By number, and not by the address in `next`, so that the token goes to no other host.
        for number in count(1):
            query = {"study": study_id, "ordering": "started_at", "page_size": _PAGE, "page": number}
            try:
                page = _read(self._send("GET", "/api/v1/submissions/", query=query), _Page)
            except Refused as refusal:
                if refusal.status == 404 and number > 1:  # past the end
                    return
                raise
            yield from page.results
            if not page.results or (page.links and not (page.links.get("next") or {}).get("href")):
                return

    def bonuses_of(self, submission_id: str) -> list[Decimal]:
        """All that it has been given so far."""
        detail = _read(self._send("GET", f"/api/v1/submissions/{submission_id}/"), _Detail)
        return [terms.from_pence(one) for one in detail.bonus_payments]

    def approve(self, submission_ids: list[str]) -> None:
        self._send("POST", "/api/v1/submissions/bulk-approve/", {"submission_ids": submission_ids})

    def request_return(self, submission_id: str, reason: str) -> None:
        body = {"request_return_reasons": [reason]}
        self._send("POST", f"/api/v1/submissions/{submission_id}/request-return/", body)

    def quote_bonuses(self, study_id: str, amounts: Mapping[str, Decimal]) -> terms.Quote:
        """Pays nothing. Here alone Prolific takes pounds or dollars."""
        lines = "\n".join(f"{submission},{amount:.2f}" for submission, amount in amounts.items())
        body = {"study_id": study_id, "csv_bonuses": lines}
        return _read(
            self._send("POST", "/api/v1/submissions/bonus-payments/", body, harmless=True), terms.Quote
        )

    def pay_bonuses(self, quote_id: str) -> None:
        """A repeat pays again."""
        self._send("POST", f"/api/v1/bulk-bonus-payments/{quote_id}/pay/")

    def signing_keys(self) -> list[dict[str, Any]]:
        return _read(self._send("GET", "/.well-known/study/jwks.json"), _Keys).keys

    def _send(
        self, method: str, path: str, body: Any = None, *, query: Any = None, harmless: bool = False
    ) -> httpx.Response:
        """A request that changes something is repeated only if it is sure not to have been taken."""
        passing = (NotTaken, Unanswered) if harmless or method == "GET" else (NotTaken,)
        patiently = Retrying(
            retry=retry_if_exception_type(passing),
            wait=wait_exponential(multiplier=FIRST_WAIT_SECONDS),
            stop=stop_after_attempt(_ATTEMPTS),
            reraise=True,
        )
        return patiently(self._send_once, method, path, body, query)

    def _send_once(self, method: str, path: str, body: Any, query: Any) -> httpx.Response:
        try:
            response = self._http.request(method, path, json=body, params=query)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise NotTaken("Prolific cannot be reached.") from None
        except httpx.HTTPError as error:
            raise Unanswered(f"Prolific did not answer ({type(error).__name__}).") from None
        if response.is_success:
            return response
        if response.status_code == 429:
            raise NotTaken("Prolific is too busy, and asks to try later.")
        if not response.is_client_error or response.status_code == 408:
            raise Unanswered(f"Prolific failed with status {response.status_code}.")
        refusal = Refused(_grounds(response))
        refusal.status = response.status_code
        raise refusal


def _read(response: httpx.Response, shape: type[Reply]) -> Reply:
    try:
        return msgspec.json.decode(response.content, type=shape, strict=False)
    except msgspec.DecodeError as error:
        raise Unanswered(f"Prolific's answer was not understood: {error}.") from None


def _grounds(response: httpx.Response) -> str:
    if response.status_code == 401:
        return "Prolific does not accept the token in SALITRACE_PROLIFIC_TOKEN."
    try:
        body = response.json()
        detail = _in_words(body.get("error", body)["detail"])  # some routes leave out the wrapper
    except (ValueError, KeyError, TypeError, AttributeError):
        detail = f"status {response.status_code}"
    detail = re.sub(r"[0-9a-fA-F]{24}", "[id]", detail.replace(settings.PROLIFIC_TOKEN, "[token]"))
    return f"Prolific refused: {' '.join(detail.split())[:300].rstrip('.')}."


def _in_words(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(faults)}" for field, faults in detail.items())
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)
