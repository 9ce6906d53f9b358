"""Every server that a host would start in a body, from each file in which it looks."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...deploy.entries import section_of
from ...formats.text import shown
from ...model.findings import BadInput, Finding, Location
from ...model.server import Server
from ...model.words import printable
from .facts import Host, ServerList
from .host_files import files_named, nested_keys, read_document

URL_KEYS = ("url", "httpUrl", "serverUrl", "http_url")


class HostServer(NamedTuple):
    """`is_own` if it stands in a file of the body itself, and not above it or in the user's home.

    `key` leads from the top of the file to the entry.
    """

    key: tuple[str, ...]
    entry: Any
    file: Path
    is_own: bool

    @property
    def name(self) -> str:
        return self.key[-1]

    @property
    def at(self) -> Location:
        return Location(shown(self.file))

    @property
    def words(self) -> list[str]:
        """Its command line, also where that is one string or stands inside `sh -c`."""
        if not isinstance(self.entry, dict):
            return []
        command, args = self.entry.get("command"), self.entry.get("args")
        words = list(map(str, command)) if isinstance(command, list) else [str(command or "")]
        if isinstance(args, list):
            words += map(str, args)
        if words[1:2] in (["-c"], ["-lc"], ["/c"]):
            return [part for word in words[2:] for part in split_command(word)]
        return split_command(words[0]) if len(words) == 1 else words

    @property
    def settings(self) -> Server:
        """Its address, in a catalog's notation."""
        for key in URL_KEYS:
            if isinstance(self.entry, dict) and isinstance(self.entry.get(key), str):
                return {"url": self.entry[key].replace("${env:", "${")}
        command, *args = self.words or [""]
        return {"command": command, "args": args}

    @property
    def artifact(self) -> str | None:
        """The artifact that it serves, if it is a gateway."""
        words = self.words
        if "serve" not in words[1:-1]:
            return None
        position = words.index("serve", 1)
        if Path(words[position - 1]).stem != "amac":
            return None
        rest = iter(words[position + 1 :])
        for word in rest:
            if word in ("--log", "--timeout"):
                next(rest, None)
            elif not word.startswith("--"):
                return printable(word)
        return None


def split_command(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def host_servers(host: Host, body: Path, findings: list[Finding]) -> Iterator[HostServer]:
    """The nearest come first. A file that cannot be read is reported: it could hold any server."""
    seen = set()
    for where in host.server_lists:
        for file, is_own in files_named(where.files, body, where.parents):
            try:
                entries = list(entries_in(file, where, body))
            except BadInput as error:
                findings += [each for each in error.findings if each not in findings]
                continue
            for key, entry in entries:
                if (file.resolve(), key) not in seen and not is_off(entry, host):
                    seen.add((file.resolve(), key))
                    yield HostServer(key=key, entry=entry, file=file, is_own=is_own)


def entries_in(file: Path, where: ServerList, body: Path) -> Iterator[tuple[tuple[str, ...], Any]]:
    document = read_document(file, mentioning=where.servers)
    keys = nested_keys(where.servers, body)
    if file.suffix == ".md":
        servers = dict(_in_header(document, where.servers))
    else:
        section, key = innermost(document, where.servers, body, shown(file))
        servers = section_of(section, key, shown(file))
    for name, entry in servers.items():
        yield (*keys, name), entry
    if where.flat:
        for name, entry in servers_at_top(document).items():
            if name != where.servers:
                yield (name,), entry


def innermost(document: Any, keys: str, body: Path, file: str) -> tuple[Any, str]:
    """The last of some nested keys, and the mapping in which it would stand."""
    *outer_keys, key = nested_keys(keys, body)
    for outer_key in outer_keys:
        document = section_of(document, outer_key, file)
    return document, key


def servers_at_top(document: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for name, entry in document.items():
        if isinstance(entry, dict) and not entry.keys().isdisjoint(("command", *URL_KEYS)):
            found[name] = entry
    return found


def _in_header(fields: Any, key: str) -> Iterator[tuple[str, Any]]:
    """A subagent's own servers: a mapping, or a list of mappings and of other entries' names."""
    servers = fields.get(key) if isinstance(fields, dict) else None
    for item in servers if isinstance(servers, list) else [servers]:
        if isinstance(item, dict):
            yield from item.items()


def is_off(entry: Any, host: Host) -> bool:
    """Only the host's own switch counts. It would ignore another's, and start the server."""
    if not isinstance(entry, dict):
        return False
    return any(entry.get(key) is value for key, value in host.off.items())
