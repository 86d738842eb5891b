import json
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import JSONParser

# The longest clip that a study can set, at the most samples a second, needs 1.5 MB.
MAX_BYTES = 2_000_000


class TooLarge(APIException):
    status_code = 413
    default_code = "too_large"
    default_detail = f"A request holds at most {MAX_BYTES:,} bytes."


class BoundedJSONParser(JSONParser):
    def parse(self, stream: IO, media_type: str | None = None, parser_context: Mapping | None = None) -> Any:
        body = stream.read(MAX_BYTES + 1)
        if len(body) > MAX_BYTES:
            raise TooLarge
        try:
            return json.loads(body)
        except (ValueError, RecursionError) as error:
            raise ParseError("The body is not JSON.") from error
