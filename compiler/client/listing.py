"""Asks a live server for its tools, once."""

import os
import tempfile
from collections.abc import Mapping
from typing import TextIO

import anyio

from ..catalog.drift import Listing
from ..catalog.leaks import secrets_of
from ..catalog.tool_list import by_name
from ..model.findings import CannotRun
from ..model.server import STORE, Server, rewritten
from ..model.words import quote
from .connect import connect
from .failures import HttpStatus, NeedsLogin, ServerDown
from .messages import Json
from .settings import Settings, fill_in

_CAN_ASK: Json = {"elicitation": {"form": {}, "url": {}}}


def list_tools(
    server: Server,
    seconds: float,
    cwd: str | None,
    login: str,
    can_ask: bool,
    inherited: Mapping[str, str],
) -> Listing:
    """`login` is the command that would log in to the server."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        open(os.path.join(scratch, "stderr"), "w+", errors="replace") as errors,
    ):
        # Even a server that only lists may rewrite its store, so it gets an empty one.
        store = os.path.join(scratch, "store.json")
        server = rewritten(server, lambda text: text.replace(STORE, store))
        settings = Settings(server=server, secrets=set())
        try:
            settings = fill_in(server, os.environ, inherited)
            listing = anyio.run(_ask, settings, seconds, cwd, errors, can_ask)
            return listing._replace(secrets=secrets_of(server, sent=settings.secrets))
        except ServerDown as failure:
            help = _help(failure, _last_words(errors, settings), login)
            raise CannotRun(f"cannot list the server's tools: {failure}", help) from None


async def _ask(
    settings: Settings, seconds: float, cwd: str | None, errors: TextIO, can_ask: bool
) -> Listing:
    capabilities = _CAN_ASK if can_ask else {}
    listing = None
    with anyio.move_on_after(seconds):
        async with connect(settings, cwd, errors, capabilities) as connection:
            tools = by_name(await connection.list_tools(), at=None)
            listing = Listing(tools=tools, instructions=connection.instructions)
    if listing is None:
        raise ServerDown(f"it gave no complete answer within {seconds:g} s; see `--timeout`")
    return listing


def _last_words(errors: TextIO, settings: Settings) -> str:
    errors.seek(0)
    text = settings.scrub(errors.read(1 << 20))
    return text.strip().rpartition("\n")[2].strip()


def _help(failure: ServerDown, last_words: str, login: str) -> str:
    if isinstance(failure, NeedsLogin):
        return f"run `{login}`"
    if isinstance(failure, HttpStatus) and failure.status == 401:
        return f"if it takes OAuth, run `{login}`; if it takes a key, check `--header`"
    if last_words:
        return f"its last words were {quote(last_words)}"
    return "check its address or command, and its key"
