"""Failures that a person can act on. Routes, pages and commands each show them in their own way."""


class Problem(Exception):
    """The message never holds customer text."""

    status = 400
    code = "invalid"

    def __init__(self, message: str, *, param: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.param = param
        self.code = code or self.code

    def as_json(self) -> dict[str, str | None]:
        return {"code": self.code, "message": str(self), "param": self.param}


class Invalid(Problem):
    pass


class Forbidden(Problem):
    status, code = 403, "forbidden"


class NotFound(Problem):
    status, code = 404, "not_found"


class Conflict(Problem):
    status, code = 409, "conflict"


class TooLarge(Problem):
    status, code = 413, "too_large"


class Unavailable(Problem):
    status, code = 503, "unavailable"
