"""Holds a URL to a list of hosts."""

import re

from .answer import Answer, Unclear

# Only what every parser reads alike: no user name, escape or space before the path.
_URL = re.compile(
    r"(?P<scheme>https?)://(?P<host>[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])\.?"
    r"(:(?P<port>[0-9]{1,5}))?([/?#].*)?",
    re.IGNORECASE | re.ASCII,
)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_NOT_IN_A_URL = re.compile(r"[\s\\\x00-\x1f\x7f]")


def host_and_port(url: str) -> tuple[str, int]:
    found = _URL.fullmatch(url)
    if found is None or _NOT_IN_A_URL.search(url):
        raise Unclear("it is not a plain http or https URL")
    return found["host"].lower(), int(found["port"] or _DEFAULT_PORTS[found["scheme"].lower()])


def fetching(url: str, every_list: list[list[str]]) -> Answer | None:
    """None if the URL is on a host of each list."""
    from ..model.limits import is_on_host

    for hosts in every_list:
        statement = f"web: {', '.join(hosts) or '[]'}"
        try:
            host, port = host_and_port(url)
        except Unclear as doubt:
            return Answer("refused", str(doubt), statement)
        if not any(is_on_host(f"{host}:{port}", each) for each in hosts):
            return Answer("refused", f"`{host}:{port}` is not among the hosts to fetch", statement)
    return None
