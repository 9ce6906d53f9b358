"""Reaches an HTTP server through the SDK's transport, with a client that checks each response.

By itself the SDK turns every status into one error, cannot read half an emoji, and never answers
a request whose reply has another id. What this client raises fails only that one request.
"""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from ssl import SSLContext
from typing import Any

import anyio
import httpx2
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp_types import JSONRPCError, JSONRPCResponse

from ..model.words import printable
from .failures import UNREADABLE_REPLY, HttpStatus, ServerDown
from .messages import MAX_MESSAGE_BYTES, Json, Lines, read_message
from .settings import Settings, uses_proxies

_MOST_ERROR_BYTES = 1 << 16
# The SDK sends nothing else while a notification waits for its status.
_NOTICE = httpx2.Timeout(10).as_dict()
_FAREWELL = httpx2.Timeout(1).as_dict()


class RequestFailed(httpx2.RequestError):
    def __init__(self, failure: ServerDown) -> None:
        super().__init__(str(failure))
        self.failure = failure


@cache
def _certificates(trust_env: bool) -> SSLContext:
    """Loads the certificates once: that holds up every call for a tenth of a second."""
    return httpx2.create_ssl_context(trust_env=trust_env)


@asynccontextmanager
async def dialled(settings: Settings) -> AsyncIterator[Any]:
    """The two streams of the SDK's dispatcher."""
    async with (
        _Client(settings) as client,
        streamable_http_client(
            settings.server["url"],
            http_client=client,
            max_sse_event_size=MAX_MESSAGE_BYTES,
            keep_open_on_network_error=True,
        ) as streams,
    ):
        yield streams


class _Client(httpx2.AsyncClient):
    def __init__(self, settings: Settings) -> None:
        url, auth = settings.server["url"], None
        if settings.server.get("auth"):
            from .logins import stored_login

            auth = stored_login(url)
        super().__init__(
            auth=auth,
            headers=settings.server.get("headers"),
            timeout=httpx2.Timeout(None, connect=10),
            limits=httpx2.Limits(max_connections=None),
            trust_env=uses_proxies(url),
            verify=_certificates(trust_env=uses_proxies(url)),
        )
        self._settings = settings

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        sent = json.loads(await request.aread() or b"{}")
        is_request = "id" in sent and "method" in sent
        if request.method == "DELETE" or sent.get("method") == "notifications/cancelled":
            request.extensions["timeout"] = _FAREWELL
        elif request.method == "POST" and not is_request:
            request.extensions["timeout"] = _NOTICE

        response = await super().send(request, **options)
        if token := response.request.headers.get("authorization", "").partition(" ")[2]:
            self._settings.secrets.add(token)
        kind = response.headers.get("content-type", "").lower()
        if response.status_code == 200 and kind.startswith("text/event-stream"):
            return _with_body(response, stream=_WholeCharacters(response))
        if not is_request or _is_followed(response):
            return response
        try:
            if not response.is_success:
                raise await self._status(response)
            return _with_body(response, content=await _reply(response, sent["id"]))
        except ServerDown as failure:
            raise RequestFailed(failure) from None
        finally:
            await response.aclose()

    async def _status(self, response: httpx2.Response) -> HttpStatus:
        body = b""
        with anyio.move_on_after(2), suppress(httpx2.RequestError):
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > _MOST_ERROR_BYTES:
                    break
        text = body.decode(errors="replace")
        error: Json = {}
        if isinstance(message := read_message(text), JSONRPCError):
            error, text = dict(message.error), message.error.message
        if wait := response.headers.get("retry-after"):
            text = f"Retry-After: {wait}. {text}"
        return HttpStatus(
            status=response.status_code,
            detail=printable(" ".join(self._settings.scrub(text).split())[:300]),
            in_session=MCP_SESSION_ID in response.request.headers,
            error=error,
        )


def _is_followed(response: httpx2.Response) -> bool:
    """Whether it is a redirect that the SDK follows: one that keeps the method and the host."""
    following = response.next_request
    if following is None or following.method != "POST":
        return False
    return following.url.netloc == response.request.url.netloc


async def _reply(response: httpx2.Response, request_id: int) -> bytes:
    body = Lines()
    async for chunk in response.aiter_bytes():
        body.add(chunk.replace(b"\n", b" "))
    text = body.rest()
    message = read_message(text)
    # An error has no id if the server could not read the request.
    if isinstance(message, JSONRPCResponse | JSONRPCError) and (
        message.id in (None, request_id, str(request_id))
    ):
        return text.encode()
    raise ServerDown(f"{UNREADABLE_REPLY} (HTTP {response.status_code})")


def _with_body(response: httpx2.Response, **body: Any) -> httpx2.Response:
    headers = response.headers.copy()
    for name in ("content-encoding", "content-length"):
        headers.pop(name, None)
    if "content" in body:
        headers["content-type"] = "application/json"
    return httpx2.Response(200, headers=headers, request=response.request, **body)


class _WholeCharacters(httpx2.AsyncByteStream):
    """An event stream, with U+FFFD for each broken character."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        lines, after_return = Lines(), False
        async for chunk in self._response.aiter_bytes():
            if after_return:
                chunk = chunk.removeprefix(b"\n")
            after_return = chunk.endswith(b"\r")
            for line in lines.add(chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")):
                yield line.encode() + b"\n"

    async def aclose(self) -> None:
        await self._response.aclose()
