"""What every host's `read` needs: finding its files, parsing them, and saying what is wrong in one."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...artifacts.git import repository_root
from ...formats.config import parse_config, parse_strictly, section_of
from ...formats.text import BOM, decode, shown
from ...formats.yaml_file import front_matter, parse_yaml
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.host_tools import HOST_TOOLS
from ...model.permissions import Gap, Permissions, Scope, ServerEntry
from ..interface import ConfigFile, Disk

EVERY_KIND = frozenset(HOST_TOOLS)
# The keys of a subagent's or a skill's header that some host acts on, and that bear on permissions.
_HEADER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "permissionMode", "hooks")
# One key of a header, with the lines that continue its value.
_FIELD = re.compile(r"(?m)^([\w-]+):.*\n(?:[ \t-].*\n|\n)*")
_NAME = re.compile(r"""(?m)^name:[ \t]*["']?(.*?)["']?([ \t]+#.*)?[ \t]*$""")


class Config(NamedTuple):
    """One parsed file. For a Markdown file, `data` is its header."""

    file: Path
    scope: Scope
    data: dict[str, Any]
    has_bom: bool = False

    @property
    def at(self) -> Location:
        return Location(shown(self.file))

    def get(self, *keys: str) -> Any:
        """The value under some nested keys, or None."""
        value: Any = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def items(self, *keys: str) -> list[Any]:
        """The list under some nested keys. Anything else counts as an empty one."""
        value = self.get(*keys)
        return value if isinstance(value, list) else []

    def texts(self, *keys: str) -> list[str]:
        return [item for item in self.items(*keys) if isinstance(item, str)]

    def finding(self, message: str, help: str) -> Finding:
        """`message` continues a sentence that starts with the agent's name."""
        return Finding(rule=ids.HOST_SETTINGS, message=message, at=self.at, help=help)


class Reader:
    """Loads a host's files. One that cannot be read is left out, and added to `unreadable`."""

    def __init__(self, disk: Disk, places: Sequence[ConfigFile]) -> None:
        self._disk = disk
        self._places = places
        self.unreadable: tuple[Finding, ...] = ()

    def load(self, holds: str) -> list[Config]:
        """The files that hold one sort of thing, the strongest first."""
        return self.load_from(place for place in self._places if place.holds == holds)

    def load_from(self, places: Iterable[ConfigFile]) -> list[Config]:
        configs: dict[str, Config] = {}
        for place in places:
            for file in self._disk.find(place.folder, place.pattern):
                try:
                    configs.setdefault(os.path.realpath(file), self._parse(file, place))
                except BadInput as error:
                    self._report(error)
        return list(configs.values())

    def section(self, config: Config, *keys: str) -> dict[str, Any]:
        """The mapping under some nested keys. If something else stands there, that is reported."""
        section = config.data
        try:
            for key in keys:
                section = section_of(section, key, shown(config.file))
        except BadInput as error:
            self._report(error)
            return {}
        return section

    def _report(self, error: BadInput) -> None:
        self.unreadable = tuple(dict.fromkeys([*self.unreadable, *error.findings]))

    def _parse(self, file: Path, place: ConfigFile) -> Config:
        """Servers are read leniently and rules strictly, so that a doubt never favours the proof."""
        data, name = self._disk.read(file), shown(file)
        if file.suffix == ".md":
            document = _header(decode(data, name), name)
        elif place.holds == "servers":
            document = parse_config(data, name, comments=True)
        else:
            document = parse_strictly(data, name, place.comments)
        if not isinstance(document, dict):
            message, help = "the file must be an object", "correct it, then run the command again"
            raise BadInput(Finding(rule=ids.SCHEMA, message=message, at=Location(name), help=help))
        return Config(file=file, scope=place.scope, data=document, has_bom=data.startswith(BOM))


def _header(text: str, file: str) -> Any:
    """Parses a Markdown file's header, if it has a key that matters.

    Hosts accept lines that are not YAML, such as `argument-hint: [a] [b]`. If the whole header does
    not parse, the other keys are therefore left out.
    """
    header = front_matter(text) or ""
    name = {"name": found[1]} if (found := _NAME.search(header)) else {}
    if not any(key in header for key in _HEADER_KEYS):
        return name
    try:
        return _yaml(header, file)
    except BadInput:
        kept = _FIELD.sub(_blank_if_other, header)
        fields = _yaml(kept, file) if kept.strip() else {}
        return name | fields if isinstance(fields, dict) else fields


def _blank_if_other(field: re.Match[str]) -> str:
    return field[0] if field[1] in _HEADER_KEYS else "\n" * field[0].count("\n")


def _yaml(header: str, file: str) -> Any:
    problems: list[Finding] = []
    try:
        fields = parse_yaml(b"\n" + header.encode(), file, {}, problems).data
    except BadInput as error:
        problems += error.findings
    if problems:
        # A header can hold keys, so its lines are never shown.
        raise BadInput(*(each.without_source() for each in problems))
    return fields or {}


def subagents(
    headers: Iterable[Config],
    own_servers: Callable[[Config], Iterable[ServerEntry]],
    built_in: Iterable[str],
) -> dict[str, Permissions]:
    """Each subagent's servers, by the name under which the host's hook shows its calls."""
    servers: dict[str, list[ServerEntry]] = {name: [] for name in built_in}
    for header in headers:
        name = str(header.get("name") or header.file.name.partition(".")[0])
        servers.setdefault(name, []).extend(own_servers(header))
    return {name: Permissions(servers=tuple(own)) for name, own in servers.items()}


def user_folder(variable: str, otherwise: str) -> Path:
    """A host's folder in the user's home, which a variable can move."""
    return Path(os.path.expanduser(os.environ.get(variable) or otherwise))


def here_and_above(folder: Path, pattern: str, holds: str) -> Iterator[ConfigFile]:
    yield ConfigFile(folder, pattern, "project", holds)
    for parent in folder.parents:
        yield ConfigFile(parent, pattern, "parent", holds)


def repository_roots(folder: Path) -> list[Path]:
    """The root of the folder's repository, and for a worktree that of the main checkout too."""
    root = repository_root(folder)
    if root is None:
        return []
    try:
        link = (root / ".git").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return [root]
    main = re.match(r"gitdir: (.+)/\.git/worktrees/", link)
    return [root, (root / main[1]).resolve()] if main else [root]


def strongest(configs: Iterable[Config], *keys: str) -> Config | None:
    """The first of the files that sets a key."""
    return next((config for config in configs if config.get(*keys) is not None), None)


def value_in(configs: Iterable[Config], *keys: str) -> Any:
    config = strongest(configs, *keys)
    return config.get(*keys) if config else None


def byte_order_marks(configs: Iterable[Config], host: str) -> Iterator[Gap]:
    """Some hosts, or some of their versions, cannot parse a file that starts with one."""
    for config in configs:
        if config.has_bom and config.scope == "project":
            message = f"has rules in a file with a byte order mark, which {host} may skip"
            finding = config.finding(message, "save it as UTF-8 with no byte order mark")
            yield Gap(finding, denials=EVERY_KIND, questions=EVERY_KIND)


def untrusted(record: Config, folder: Path, host: str) -> Gap:
    message = (
        f"has a folder that {host} does not trust, so it skips the gateway and the settings there"
    )
    help = f"start {host} in `{shown(folder)}`, and trust the folder"
    return Gap(record.finding(message, help), is_total=True)
