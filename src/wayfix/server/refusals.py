"""The ways in which the service says no. Each adapter puts them in its own protocol's words."""

from wayfix.core.errors import InputError


class Refusal(InputError):
    """`status` is HTTP's. Any other `InputError` counts as this one."""

    status = 422


class Malformed(Refusal):
    status = 400


class Unauthorised(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooFast(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503


def status_of(error: InputError) -> int:
    return error.status if isinstance(error, Refusal) else Refusal.status
