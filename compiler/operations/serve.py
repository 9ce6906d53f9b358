"""`amac serve`."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..artifacts.private import gateway_log, prepare_store
from ..client.settings import require_sdk
from ..formats.text import shown
from ..gateway.artifact import read_artifact
from ..gateway.log_file import LogFile
from ..model import ids
from ..model.findings import BadInput, CannotRun, Finding
from ..model.server import STORES, Server, rewritten
from ..model.words import quote

# Long enough for the gateway that a restarting host has just closed to finish.
_STORE_PATIENCE_SECONDS = 2.5


def serve(
    artifact: str | os.PathLike[str], log: str | os.PathLike[str] | None = None, seconds: float = 60
) -> None:
    """Serves one agent's artifact on stdio, until the host closes it."""
    served = read_artifact(_found_upwards(Path(artifact)))
    require_sdk()
    root = served.folder.parent.parent
    with ExitStack() as held:
        servers = {}
        for name, server in served.plan.servers.items():
            servers[name] = _with_store(server, root, held)
        log_file = LogFile(Path(log or prepare_store(root, gateway_log(served.agent))))
        import anyio

        from ..gateway.front import run_gateway

        anyio.run(run_gateway, served, servers, root, log_file, seconds)


def _found_upwards(artifact: Path) -> Path:
    """A portable entry's path starts at the project, and its host may run in a folder below that."""
    if artifact.is_absolute():
        return Path(os.path.abspath(artifact))
    places = [
        Path(os.path.abspath(folder / artifact)) for folder in (Path.cwd(), *Path.cwd().parents)
    ]
    return next((place for place in places if place.exists()), places[0])


def _with_store(server: Server, root: Path, held: ExitStack) -> Server:
    """Takes the agent's private store for as long as the gateway runs."""
    import fasteners

    settings: dict[str, Any] = dict(server)
    store = settings.pop("store", None)
    if store is None:
        return settings
    if not store.startswith(STORES + "/") or ".." in store.split("/"):
        raise BadInput(
            Finding(
                rule=ids.EDITED,
                message=f"a store must lie in `{STORES}`",
                help="run `amac compile --force`",
            )
        )
    path = prepare_store(root, store, settings)
    lock = fasteners.InterProcessLock(f"{path}.lock")
    if not lock.acquire(timeout=_STORE_PATIENCE_SECONDS):
        message = f"another gateway is using the store {quote(shown(path))}"
        raise CannotRun(
            message,
            "close the other session: two processes on one store erase each other's entries",
        )
    held.callback(lock.release)
    return dict(rewritten(settings, lambda text: text.replace(store, str(path))))
