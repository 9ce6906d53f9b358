"""Starts or dials a server, and agrees on a protocol version with it."""

import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, TextIO

import anyio
from mcp.shared.exceptions import MCPError
from mcp_types import UNSUPPORTED_PROTOCOL_VERSION
from mcp_types.version import (
    HANDSHAKE_PROTOCOL_VERSIONS,
    LATEST_HANDSHAKE_VERSION,
    LATEST_MODERN_VERSION,
)

from ..model.findings import BadInput
from ..model.words import listing, printable, quote
from .connection import IDENTITY, Connection
from .failures import HttpStatus, NotRun, ServerDown
from .messages import Json
from .process import started
from .settings import Settings

_KNOWN_VERSIONS = (*HANDSHAKE_PROTOCOL_VERSIONS, LATEST_MODERN_VERSION)


class _OtherVersion(ServerDown):
    """The server has said which versions it speaks."""

    def __init__(self, versions: list[Any]) -> None:
        spoken = listing(map(str, versions))
        super().__init__(f"it speaks protocol version {spoken}, which amac does not know")
        self.known = any(each in _KNOWN_VERSIONS for each in versions)


@asynccontextmanager
async def connect(
    settings: Settings,
    cwd: str | None = None,
    errors: TextIO | None = None,
    capabilities: Mapping[str, Any] = {},
) -> AsyncIterator[Connection]:
    """A greeted connection. Whatever goes wrong while it is open is raised as ServerDown."""
    if "url" in settings.server:
        from .http import dialled

        transport = dialled(settings)
    else:
        transport = started(settings.server, cwd, errors or sys.stderr)
    try:
        async with transport as streams, anyio.create_task_group() as tasks:
            connection = Connection(streams, settings)
            await tasks.start(connection.run)
            hello = await _greet(connection, capabilities)
            if isinstance(hello.get("instructions"), str):
                connection.instructions = hello["instructions"].strip()
            if connection.is_modern and _announces_changes(hello):
                tasks.start_soon(connection.listen)
            yield connection
            tasks.cancel_scope.cancel()
    except Exception as error:
        raise as_failure(error, settings) from None


async def _greet(connection: Connection, capabilities: Mapping[str, Any]) -> Json:
    """Tries the greeting of each era, and returns the answer to the first that works.

    Over HTTP the modern era is tried first, since many servers do more in it.
    Over stdio it is tried last: an older server may answer an unknown request with silence or a
    crash, and one that speaks both eras loses nothing in the older.
    """
    greetings = [_initialize, _discover]
    if connection.is_http:
        greetings.reverse()
    refusals = {}
    for greeting in greetings:
        try:
            return await greeting(connection, capabilities)
        except NotRun:
            raise
        except (MCPError, ServerDown) as refusal:
            if connection.closed.is_set():
                raise
            versions = _versions_named(refusal)
            if versions and not versions.known:
                raise versions from None
            refusals[greeting] = refusal
    # Most servers are of the older era, so its refusal is the one that explains.
    raise refusals[_initialize]


async def _initialize(connection: Connection, capabilities: Mapping[str, Any]) -> Json:
    connection.version = None
    offer = {
        "protocolVersion": LATEST_HANDSHAKE_VERSION,
        "capabilities": dict(capabilities),
        "clientInfo": IDENTITY,
    }
    hello = await connection.request("initialize", offer)
    agreed = hello.get("protocolVersion", LATEST_HANDSHAKE_VERSION)
    if agreed not in HANDSHAKE_PROTOCOL_VERSIONS:
        raise _OtherVersion([agreed])
    connection.version = agreed
    await connection.notify("notifications/initialized")
    return hello


async def _discover(connection: Connection, capabilities: Mapping[str, Any]) -> Json:
    connection.version = LATEST_MODERN_VERSION
    hello = await connection.request("server/discover", {}, capabilities=capabilities)
    versions = hello.get("supportedVersions")
    if not isinstance(versions, list) or not versions:
        raise ServerDown("its answer to `server/discover` has no `supportedVersions`")
    if LATEST_MODERN_VERSION not in versions:
        raise _OtherVersion(versions)
    return hello


def _versions_named(refusal: Exception) -> _OtherVersion | None:
    if isinstance(refusal, _OtherVersion):
        return refusal
    error: Mapping[str, Any] = {}
    if isinstance(refusal, MCPError):
        error = dict(refusal.error)
    elif isinstance(refusal, HttpStatus):
        error = refusal.error
    match error:
        case {"code": code, "data": {"supported": [_, *_] as versions}}:
            if code == UNSUPPORTED_PROTOCOL_VERSION:
                return _OtherVersion(list(versions))
    return None


def _announces_changes(hello: Json) -> bool:
    match hello:
        case {"capabilities": {"tools": {"listChanged": True}}}:
            return True
    return False


def as_failure(error: BaseException, settings: Settings) -> ServerDown:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ServerDown):
        return error
    if isinstance(error, BadInput):
        text = str(error)
    elif isinstance(error, MCPError):
        text = f"it refused: {error.message}"
    elif isinstance(error, OSError) and "command" in settings.server:
        command = quote(settings.server["command"])
        text = f"{command} cannot be started: {str(error.strerror).lower()}"
    else:
        text = f"{type(error).__name__}: {error}"
    return ServerDown(printable(settings.scrub(text)[:300]))
