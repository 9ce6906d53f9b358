"""`amac serve`."""

import os
from pathlib import Path

from ..artifacts.private import gateway_log, prepare_store
from ..client.sdk import put_off_packages
from ..client.settings import require_sdk
from ..enforce.log_file import LogFile
from ..gateway.artifact import ServedArtifact, read_artifact
from ..gateway.store import LockedStore
from ..gateway.view import View
from ..guard.agent import found_upwards
from ..model.findings import CannotRun
from ..model.words import listing, nearest, quote


def serve(
    artifact: str | os.PathLike[str],
    log: str | os.PathLike[str] | None = None,
    seconds: float = 60,
    server: str | None = None,
    host: str | None = None,
) -> None:
    """Serves one agent's artifact on stdio, or one `server` of it, until the host closes it."""
    served = read_artifact(Path(found_upwards(os.fspath(artifact))))
    require_sdk()
    view = _view(served, server, host)
    stores = {
        name: LockedStore(served.root, entry)
        for name, entry in served.plan.servers.items()
        if "store" in entry and server in (None, name)
    }
    if log:
        log_file = LogFile(Path(log))
    else:
        name = gateway_log(served.agent)
        log_file = LogFile(served.root / name, lambda: prepare_store(served.root, name))
    put_off_packages()
    import anyio

    from ..gateway.front import run_gateway

    anyio.run(run_gateway, served, view, stores, log_file, seconds)
    # Only now: Codex does not start without its servers, and a role may have lost a server's last tool.
    if server is not None and server not in served.plan.servers:
        message = f"{quote(served.agent)} has no tool of server {quote(server)}"
        raise CannotRun(message, nearest(server, served.plan.servers, "run `amac apply`"))


def _view(served: ServedArtifact, server: str | None, host: str | None) -> View:
    tools = served.plan.tools
    if host is None:
        return View(tools, server, has_search=False)
    from ..hosts.mcp.coding_hosts import HOST_NAMES
    from ..hosts.mcp.fit import fit_of
    from ..hosts.mcp.named_tools import named_by_host

    if server is None or host not in HOST_NAMES:
        raise CannotRun(f"`--host` goes with `--server`, and is one of {listing(HOST_NAMES)}")
    if fit_of(host).defers:
        return View(tools, server, has_search=False)
    names = [each.name for each in tools.destinations.values() if each.server == server]
    # A host starts its servers in its own folder, unless it is an editor.
    folders = {Path.cwd(), served.root}
    named = {name for each in folders for name in named_by_host(host, each, server, names)}
    return View(tools, server, named_by_host=named)
