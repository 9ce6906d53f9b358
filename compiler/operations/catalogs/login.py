"""`amac catalog login` and `logout`."""

import os

from ...client.failures import ServerDown
from ...client.settings import Settings, fill_in, require_sdk
from ...client.source import source_of
from ...formats.text import shown
from ...model.findings import CannotRun
from ...model.server import Server
from ..project import AnyPath
from ..result import Result
from .lookup import Found, checked, find_catalog, save


def login(
    name: str,
    *,
    url: str | None = None,
    seconds: float = 300,
    file: AnyPath | None = None,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
) -> Result:
    """Once the login has worked, the catalog gets `auth: oauth` if it lacks that."""
    require_sdk()
    import anyio

    from ...client.logins import log_in, logins_folder

    found = find_catalog(name, file, team, policy)
    settings = _address(name, found, url)
    if url and _server_in(found).get("url", url) != url:
        raise CannotRun(
            f"catalog `{name}` has another `url`", "leave out `--url`, or edit the file"
        )
    content = _with_auth(name, found, url)
    anyio.run(log_in, settings, seconds)

    notes = [f"logged in to `{name}`; the tokens are in {logins_folder()}"]
    if content is None:
        return Result([], notes=notes)
    warnings, saved = save(found, content)
    next_step = f"run `amac catalog import {name}`, then `amac compile`"
    return Result(warnings, notes=[*notes, *saved, next_step])


def logout(
    name: str,
    *,
    url: str | None = None,
    file: AnyPath | None = None,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
) -> Result:
    require_sdk()
    import anyio

    from ...client.logins import log_out

    settings = _address(name, find_catalog(name, file, team, policy), url)
    notes = {
        "none": f"there was no login to `{name}`",
        "revoked": f"logged out of `{name}`, and the server revoked the tokens",
        "deleted": f"logged out of `{name}`; the tokens are deleted, and the server did not revoke them",
    }
    return Result([], notes=[notes[anyio.run(log_out, settings)]])


def _server_in(found: Found) -> Server:
    if found.merged and found.merged.server:
        return found.merged.server
    return {}


def _address(name: str, found: Found, url: str | None) -> Settings:
    server = _server_in(found)
    if "command" in server:
        message = f"the server of `{name}` is a command, and only an HTTP server takes a login"
        raise CannotRun(message, "give it its key in `env`")
    if url:
        server = (
            source_of(file=None, url=url, command=(), headers=(), env=(), seconds=0).server or {}
        )
    if "url" not in server:
        raise CannotRun(f"there is no catalog `{name}` with a `url`", "give `--url URL`")
    try:
        return fill_in({"url": server["url"]}, os.environ)
    except ServerDown as failure:
        raise CannotRun(f"the server's `url` cannot be filled in: {failure}", "set it") from None


def _with_auth(name: str, found: Found, url: str | None) -> bytes | None:
    """The catalog's new content, checked before anyone is sent to a browser."""
    from ...catalog.edit import CatalogFile

    server = _server_in(found)
    if "auth" in server:
        return None
    text = CatalogFile(found.data, name, shown(found.path))
    if "url" not in server:
        text.update_server({"url": url})
    text.update_server({"auth": "oauth"})
    checked(text.to_bytes(), found.path)
    return text.to_bytes()
