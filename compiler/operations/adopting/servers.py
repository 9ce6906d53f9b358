"""For `amac init --from`: each server of some hosts' configs, imported into a scratch folder."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...catalog.edit import CatalogFile
from ...catalog.load import built_in_catalogs, load_catalog
from ...catalog.toolbox import mangled
from ...client.source import Source
from ...formats.text import read_bytes, shown
from ...hosts.mcp.facts import CALL_TOOL, FIND_TOOLS, hosts
from ...hosts.mcp.host_config import HostConfig
from ...hosts.mcp.host_entry import Adopted, NotAdoptable, as_catalog_server, catalog_name
from ...hosts.mcp.host_servers import HostServer, is_off
from ...hosts.mcp.host_settings import is_shut_out
from ...model.catalog import Catalog
from ...model.findings import AmacError
from ...model.server import Server
from ...model.words import count, listing, printable, quote
from ..catalogs.edit import classify, import_catalog

# They would hide the selectors `host/KIND` and `policy/SET`.
_RESERVED = ("host", "policy")


class Use(NamedTuple):
    """One entry in one config, and the name of the catalog that it becomes."""

    config: HostConfig
    entry: HostServer
    catalog: str


class Importer:
    """`catalogs` has each server that answered, and `notes` what the user must know of the rest."""

    def __init__(self, root: Path, scratch: Path, progress: Callable[[str], None]) -> None:
        self._root, self._scratch, self._progress = root, scratch, progress
        self._wanted: dict[str, Adopted] = {}
        self._secrets: dict[str, str] = {}
        self._taken_tools = {FIND_TOOLS, CALL_TOOL}
        for catalog in built_in_catalogs().values():
            self._taken_tools.update(map(mangled, catalog.tools))
        self.uses: list[Use] = []
        self.catalogs: dict[str, Catalog] = {}
        self.notes: list[str] = []

    def read(self, config: HostConfig) -> None:
        host = hosts()[config.host]
        for entry in config.servers():
            if entry.artifact is not None:
                continue
            try:
                if is_off(entry.entry, host) or is_shut_out(entry.name, host, config.folder):
                    raise NotAdoptable("it is switched off")
                adopted = as_catalog_server(entry, host, self._secrets)
                self._refuse_other_folder(entry, adopted.server, config)
            except NotAdoptable as reason:
                self._leave(entry, str(reason))
                continue
            self._secrets.update(adopted.secrets)
            name = self._name_for(entry.name, adopted.server)
            self._wanted[name] = adopted
            self.uses.append(Use(config=config, entry=entry, catalog=name))

    def import_all(self, seconds: float) -> None:
        if self._wanted:
            self._progress("to list their tools, amac will start or call:")
        for name, adopted in self._wanted.items():
            self._progress(printable(f"  {name}: {_start(adopted.server)}"))
        for number, (name, adopted) in enumerate(self._wanted.items(), 1):
            step = f"[{number}/{len(self._wanted)}] {name}"
            entries = [use.entry for use in self.uses if use.catalog == name]
            try:
                self.catalogs[name] = self._imported(name, adopted, seconds)
            except (AmacError, NotAdoptable) as error:
                for file in self._scratch.glob(f"{name}.*"):
                    file.unlink()
                self._progress(f"{step}: not imported")
                for entry in entries:
                    self._leave(entry, _reason(error))
                continue
            self._progress(f"{step}: {count(len(self.catalogs[name].tools), 'tool')}")
            self.notes += _caveats(entries[0], adopted)
        self.uses = [use for use in self.uses if use.catalog in self.catalogs]

    def _leave(self, entry: HostServer, reason: str) -> None:
        self.notes.append(f"{quote(entry.name)} stays as it is in {shown(entry.file)}: {reason}")

    def _refuse_other_folder(self, entry: HostServer, server: Server, config: HostConfig) -> None:
        """The gateway starts every server in the policy's folder."""
        own = str(entry.entry.get("cwd") or ".").replace("${workspaceFolder}", ".")
        folder = (config.folder / own).resolve()
        if "command" not in server or folder == self._root.resolve():
            return
        words = [server["command"], *server.get("args", ()), *server.get("env", {}).values()]
        paths = [word for word in words if word and not os.path.isabs(word)]
        if own != "." or any(os.path.exists(folder / path) for path in paths):
            raise NotAdoptable("it needs another working folder than the policy's")

    def _name_for(self, written: str, server: Server) -> str:
        """Entries that are alike share one."""
        for name, adopted in self._wanted.items():
            if adopted.server == server:
                return name
        taken = {*self._wanted, *built_in_catalogs(), *_RESERVED}
        taken.update(path.stem for path in self._root.glob("catalogs/*"))
        name, number = catalog_name(written), 1
        while mangled(name) in map(mangled, taken):
            number += 1
            name = f"{catalog_name(written)}-{number}"
        return name

    def _imported(self, name: str, adopted: Adopted, seconds: float) -> Catalog:
        file = self._scratch / f"{name}.yaml"
        source = Source(server=adopted.server, seconds=seconds)
        with _started_in(self._root, adopted.secrets):
            # Which prefix is free shows only once the tools' names are known.
            result = import_catalog(name, source, prefix="imported_", file=file)
            tools = [tool.local for tool in _load(file).tools.values()]
            if not tools:
                raise NotAdoptable("it has no tools, and the gateway passes on nothing else")
            classify(name, ["*"], access="agent", file=file)
        self.notes += [f"{quote(name)}: {each.message}" for each in result.findings if not each.at]
        text = CatalogFile(read_bytes(file), name, file.name)
        text.set("prefix", self._free_prefix(name, tools))
        file.write_bytes(text.to_bytes())
        catalog = _load(file)
        self._taken_tools.update(map(mangled, catalog.tools))
        return catalog

    def _free_prefix(self, name: str, tools: Sequence[str]) -> str:
        """None, if the server's own names already start with it."""
        usual = f"{mangled(name)}_"
        prefix = "" if all(tool.startswith(usual) for tool in tools) else usual
        number = 1
        while any(mangled(prefix + tool) in self._taken_tools for tool in tools):
            number += 1
            prefix = f"{mangled(name)}{number}_"
        return prefix


def _load(file: Path) -> Catalog:
    return load_catalog(read_bytes(file), file.name, findings=[])


def _start(server: Server) -> str:
    return server.get("url") or shlex.join([server["command"], *server.get("args", ())])


def _reason(error: Exception) -> str:
    if isinstance(error, AmacError):
        return "; ".join(filter(None, [error.findings[0].message, error.findings[0].help]))
    return str(error)


def _caveats(entry: HostServer, adopted: Adopted) -> Iterator[str]:
    if adopted.secrets:
        yield (
            f"{quote(entry.name)} had a secret written out: set {listing(adopted.secrets)} where "
            f"the host starts to the text that it replaces, before `--take-over` removes that "
            f"from {shown(entry.file)}"
        )
    if adopted.dropped:
        yield f"{quote(entry.name)} has settings that its catalog does not keep: {listing(adopted.dropped)}"


@contextmanager
def _started_in(folder: Path, secrets: Mapping[str, str]) -> Iterator[None]:
    """A server gets its secrets as it will from the gateway: through the environment."""
    here, before = os.getcwd(), {name: os.environ.get(name) for name in secrets}
    try:
        os.chdir(folder)
        for name, value in secrets.items():
            if "\0" in value or not name.isidentifier():
                raise NotAdoptable("it has a secret that no variable can hold")
            os.environ[name] = value
        yield
    finally:
        os.chdir(here)
        for name, earlier in before.items():
            if earlier is not None:
                os.environ[name] = earlier
            elif name in os.environ:
                del os.environ[name]
