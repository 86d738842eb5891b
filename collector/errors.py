class Refusal(Exception):
    """A request that the study's rules do not allow. The assessor's page words it by its `code`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
