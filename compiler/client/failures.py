"""The ways in which a server fails. Each says whether a call can have taken effect."""

UNREADABLE_REPLY = "its reply cannot be read"


class ServerDown(Exception):
    """The server cannot be used. The message says why, and holds no secret.

    `detail` is the server's own account. It may repeat a call's arguments, so it is never logged.
    """

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class NotRun(ServerDown):
    """It is certain that the server did not act on the request."""


class SessionGone(NotRun):
    """The session had ended before the request came. A new one may take it."""


class TimedOut(ServerDown):
    """The server has had the request for longer than its `timeout`."""


class HttpStatus(ServerDown):
    """An HTTP status that is no success. `error` is the JSON-RPC error that came with it."""

    def __init__(
        self, status: int, detail: str, in_session: bool, error: dict[str, object]
    ) -> None:
        super().__init__(f"it answered HTTP {status}", detail)
        self.status = status
        self.in_session = in_session
        self.error = error


class NeedsLogin(NotRun):
    """The server takes OAuth, and there is no login that it accepts."""
