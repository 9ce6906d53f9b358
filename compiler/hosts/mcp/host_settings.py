"""What in a host's own settings would shut the gateway out, or be lost beside its entry."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...deploy.entries import parse_config
from ...formats.text import read_if_present, shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.words import listing, quote
from .facts import ENTRY_NAME, Gate, Host
from .host_files import files_named, read_document
from .host_servers import HostServer, innermost, servers_at_top


def refuse_flat_config(host: Host, body: Path, leaving: Sequence[HostServer]) -> None:
    """Some hosts read servers at the top of a file only while it lacks the usual key."""
    if not any(where.flat and where.files == host.config for where in host.also):
        return
    file = shown(body / host.config)
    document = parse_config(read_if_present(body / host.config), file)
    if not isinstance(document, dict) or host.servers in document:
        return
    gone = {server.name for server in leaving if server.file == body / host.config}
    if servers := servers_at_top(document).keys() - gone:
        raise BadInput(
            Finding(
                rule=ids.SCHEMA,
                message=f"the file has {listing(servers, 3)} at its top, which a host may stop "
                f"reading once the gateway is added under {quote(host.servers)}",
                at=Location(file, 1),
                help=f"move the servers under {quote(host.servers)}, or if the policy has them all, "
                "add `--take-over`",
            )
        )


def closed_gates(host: Host, body: Path, findings: list[Finding]) -> Iterator[Finding]:
    """A file that cannot be read is added to `findings`."""
    for gate in host.gates:
        for file, _ in files_named(gate.files, body):
            try:
                names = _names_in(file, gate, body)
            except BadInput as error:
                findings += [each for each in error.findings if each not in findings]
                continue
            key = quote(gate.key.rpartition("BODY ")[2].replace(" ", "."))
            if gate.lists == "excluded" and ENTRY_NAME in names:
                yield _shut_out(f"{key} names it", f"remove `{ENTRY_NAME}` from {key}", file)
            # An empty list shuts nothing out.
            if gate.lists == "allowed" and names and ENTRY_NAME not in names:
                yield _shut_out(f"{key} leaves it out", f"add `{ENTRY_NAME}` to {key}", file)


def is_shut_out(server: str, host: Host, body: Path) -> bool:
    for gate in host.gates:
        for file, _ in files_named(gate.files, body):
            names = _names_in(file, gate, body)
            if names and (server in names) == (gate.lists == "excluded"):
                return True
    return False


def _names_in(file: Path, gate: Gate, body: Path) -> list[object]:
    document = read_document(file)
    section, key = innermost(document, gate.key, body, shown(file))
    if isinstance(section, dict) and isinstance(section.get(key), list):
        return list(section[key])
    return []


def _shut_out(cause: str, help: str, file: Path) -> Finding:
    return Finding(
        rule=ids.NO_GATEWAY,
        message=f"has a gateway that its host does not start: {cause}",
        at=Location(shown(file)),
        help=help,
        severity="warning",
    )
