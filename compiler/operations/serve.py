"""`amac serve`."""

import os
from pathlib import Path

from ..artifacts.private import gateway_log, prepare_store
from ..client.settings import require_sdk
from ..gateway.artifact import read_artifact
from ..gateway.log_file import LogFile
from ..gateway.store import PrivateStore


def serve(
    artifact: str | os.PathLike[str], log: str | os.PathLike[str] | None = None, seconds: float = 60
) -> None:
    """Serves one agent's artifact on stdio, until the host closes it."""
    served = read_artifact(_found_upwards(Path(artifact)))
    require_sdk()
    root = served.folder.parent.parent
    stores = {
        name: PrivateStore(root, entry)
        for name, entry in served.plan.servers.items()
        if "store" in entry
    }
    log_file = LogFile(Path(log or prepare_store(root, gateway_log(served.agent))))
    import anyio

    from ..gateway.front import run_gateway

    anyio.run(run_gateway, served, stores, root, log_file, seconds)


def _found_upwards(artifact: Path) -> Path:
    """A portable entry's path starts at the project, and its host may run in a folder below that."""
    if artifact.is_absolute():
        return Path(os.path.abspath(artifact))
    places = [
        Path(os.path.abspath(folder / artifact)) for folder in (Path.cwd(), *Path.cwd().parents)
    ]
    return next((place for place in places if place.exists()), places[0])
