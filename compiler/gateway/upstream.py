"""One server behind the gateway: started in the background, and again after it dies."""

import math
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from ..client.connect import as_failure, connect
from ..client.connection import Connection, Notify
from ..client.failures import NeedsLogin, ServerDown
from ..client.messages import Json
from ..client.session import McpSession
from ..client.settings import Settings, fill_in
from ..model.server import Server
from .definitions import Listed, granted_definitions
from .store import LockedStore

# How long a list or a search waits for a server, counted from when it was asked to get ready.
PATIENCE_SECONDS = 4.0
# A server that took longer than this to fail is tried again, and not waited for.
_SECONDS_OF_A_QUICK_FAILURE = 1
_LEAST_SECONDS_TO_RECOVER = 2
_NOT_YET = "it has not answered yet; try again shortly"


@dataclass
class _Attempt:
    """One effort to get the server ready, shared by all who wait for it."""

    began: float
    patience: float
    done: anyio.Event = field(default_factory=anyio.Event)
    session: McpSession | None = None
    failure: str | None = None
    seconds_taken: float = 0


class Upstream:
    """`tools` and `instructions` are what it last said of itself, and empty until it has started.

    `capabilities` are the host's, as far as the gateway can pass them on, and `notify` reaches it.
    A stdio server gets the `inherited` variables, besides those that its catalog names.
    """

    def __init__(
        self,
        *,
        name: str,
        server: Server,
        store: LockedStore | None,
        granted: Collection[str],
        cwd: str,
        inherited: Mapping[str, str],
        start_seconds: float,
        tasks: TaskGroup,
    ) -> None:
        self._name = name
        self._server = store.server if store else server
        self.store = store
        self._granted = granted
        self._cwd = cwd
        self._inherited = inherited
        self._start_seconds = start_seconds
        self._tasks = tasks
        self._settings = Settings(server, set())
        self._session: McpSession | None = None
        self._attempt: _Attempt | None = None
        self._ended: anyio.Event | None = None
        self.capabilities: Json = {}
        self.notify: Notify | None = None
        self.tools: dict[str, Listed] = {}
        self.instructions: str | None = None

    @property
    def fault(self) -> str | None:
        """Why `tools` cannot be relied on just now."""
        if self._attempt is None or not self._attempt.done.is_set():
            return _NOT_YET
        return self._attempt.failure

    def prepare(self) -> _Attempt:
        """Starts the server or lists its tools again, if either is needed, and does not wait."""
        last = self._attempt
        if last and (not last.done.is_set() or self._is_ready(last)):
            return last
        patience = PATIENCE_SECONDS
        if last and last.failure and last.seconds_taken > _SECONDS_OF_A_QUICK_FAILURE:
            patience = 0
        self._attempt = _Attempt(began=anyio.current_time(), patience=patience)
        self._tasks.start_soon(self._try, self._attempt)
        return self._attempt

    def _is_ready(self, attempt: _Attempt) -> bool:
        session = attempt.session
        if session is None or not session.takes_calls:
            return False
        return not session.connection.tools_may_have_changed

    async def wait_briefly(self, seconds: float = PATIENCE_SECONDS) -> None:
        """Waits for the attempt that is under way, until `seconds` after it began."""
        attempt = self._attempt
        if attempt and not attempt.done.is_set():
            with anyio.CancelScope(deadline=attempt.began + min(seconds, attempt.patience)):
                await attempt.done.wait()

    async def wait(self) -> None:
        """Waits for the attempt that is under way, however long the server may take to start."""
        if self._attempt:
            await self._attempt.done.wait()

    def session_if_ready(self) -> McpSession | None:
        """A session, with `tools` as that very process lists them."""
        attempt = self._attempt
        if attempt and attempt.done.is_set() and self._is_ready(attempt):
            return attempt.session
        return None

    async def ready(self, timeout: float) -> McpSession:
        """Waits for such a session, for a little longer than a call's `timeout`."""
        with anyio.move_on_after(timeout + PATIENCE_SECONDS):
            while True:
                attempt = self.prepare()
                await attempt.done.wait()
                if attempt.session is None:
                    raise ServerDown(attempt.failure or "the gateway is closing")
                if attempt.session is self._session:
                    return attempt.session
        raise ServerDown(_NOT_YET)

    def check_alive(self, session: McpSession) -> None:
        """Asks for the tools again after a timeout, and replaces a server that does not answer."""
        session.connection.doubt_tools()
        if session is self._session:
            self.prepare()

    def explain(self, failure: ServerDown) -> str:
        if isinstance(failure, NeedsLogin):
            return f"{failure}; the user must run `amac catalog login {self._name}`"
        return str(failure)

    async def _try(self, attempt: _Attempt) -> None:
        try:
            with anyio.fail_after(self._start_seconds):
                if not await self._list_again():
                    await self._start()
            attempt.session = self._session
        except TimeoutError:
            attempt.failure = f"it did not answer within {self._start_seconds:g} s"
        except Exception as error:
            attempt.failure = self.explain(as_failure(error, self._settings))
        finally:
            if attempt.session is None and self._session:
                self._session.retire()
            attempt.seconds_taken = anyio.current_time() - attempt.began
            attempt.done.set()

    async def _list_again(self) -> bool:
        """Lists the tools in the running session, and returns whether that worked."""
        session = self._session
        if session is None or not session.takes_calls:
            return False
        seconds = max(self._server.get("timeout", math.inf), _LEAST_SECONDS_TO_RECOVER)
        with anyio.move_on_after(seconds):
            try:
                await self._list(session.connection)
                return True
            except Exception:
                pass  # A new session either works, or gives the reason.
        session.retire()
        return False

    async def _start(self) -> None:
        # The old process must be gone first: on its way out it may write to the store.
        if self._ended and "command" in self._server:
            await self._ended.wait()
        if self.store:
            self.store.keep_locked()
            self.store.back_up()
        self._settings = fill_in(self._server, os.environ, self._inherited)
        connection = await self._tasks.start(self._hold)
        connection.on_link_done = self.notify
        self._session = McpSession(connection)
        if self.instructions is None:
            self.instructions = connection.instructions
        await self._list(connection)

    async def _list(self, connection: Connection) -> None:
        mirrors_arguments = connection.is_modern and connection.is_http
        listed = await connection.list_tools()
        self.tools = granted_definitions(listed, self._granted, mirrors_arguments)

    async def _hold(self, *, task_status: anyio.abc.TaskStatus[Connection]) -> None:
        self._ended = ended = anyio.Event()
        has_started = False
        try:
            async with connect(self._settings, self._cwd, None, self.capabilities) as connection:
                has_started = True
                task_status.started(connection)
                await connection.closed.wait()
        except ServerDown:
            if not has_started:
                raise
        finally:
            ended.set()
