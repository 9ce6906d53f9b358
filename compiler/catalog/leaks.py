"""Secrets that a server repeats in what it says of itself."""

import os
from collections.abc import Collection, Iterable
from urllib.parse import quote

from ..formats.secrets import KEY_SHAPE, looks_like_a_key
from ..model.server import Server, server_texts, variables_in

_SHORTEST_KEY = 8


def secrets_of(server: Server, sent: Iterable[str] = ()) -> frozenset[str]:
    """The values of its variables and the tokens `sent`, but for short settings such as `info`."""
    secrets, settings = set(sent), set()
    for name in variables_in(" ".join(server_texts(server))):
        value = os.environ.get(name, "")
        if len(value) < _SHORTEST_KEY and not looks_like_a_key(name):
            settings.add(value)
        elif len(value) > 3:
            secrets.add(value)
    secrets -= settings
    return frozenset(secrets | {quote(secret, safe="", errors="replace") for secret in secrets})


def masked(text: str, secrets: Collection[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def holds_a_secret(value: object, secrets: Collection[str]) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(holds_a_secret(item, secrets) for item in value)
    text = str(value)
    return any(secret in text for secret in secrets) or bool(KEY_SHAPE.search(text))
