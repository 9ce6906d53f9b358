"""`amac serve`."""

import os
from pathlib import Path

from ..artifacts.private import gateway_log, prepare_store
from ..client.settings import require_sdk
from ..enforce.log_file import LogFile
from ..gateway.artifact import read_artifact
from ..gateway.store import LockedStore


def serve(
    artifact: str | os.PathLike[str], log: str | os.PathLike[str] | None = None, seconds: float = 60
) -> None:
    """Serves one agent's artifact on stdio, until the host closes it."""
    served = read_artifact(_found_upwards(Path(artifact)))
    require_sdk()
    stores = {
        name: LockedStore(served.root, entry)
        for name, entry in served.plan.servers.items()
        if "store" in entry
    }
    if log:
        log_file = LogFile(Path(log))
    else:
        name = gateway_log(served.agent)
        log_file = LogFile(served.root / name, lambda: prepare_store(served.root, name))
    import anyio

    from ..gateway.front import run_gateway

    anyio.run(run_gateway, served, stores, log_file, seconds)


def _found_upwards(artifact: Path) -> Path:
    """Looks for a relative path in this folder and those above, since a host may run in a subfolder."""
    if artifact.is_absolute():
        return Path(os.path.abspath(artifact))
    places = [
        Path(os.path.abspath(folder / artifact)) for folder in (Path.cwd(), *Path.cwd().parents)
    ]
    return next((place for place in places if place.exists()), places[0])
