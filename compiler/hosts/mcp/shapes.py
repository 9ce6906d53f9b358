"""Checks a host's settings against the shapes that it demands.

A shape is a type, a set of words, a range, a list of one shape, a mapping of shapes, or a tuple of
shapes to choose from. In a mapping, `*` is any other key, and a key that ends in `!` must be there.
"""

from collections.abc import Mapping
from typing import Any


def wrong_key(settings: Mapping[str, Any], shapes: Mapping[str, Any]) -> str | None:
    """The first key whose value has the wrong shape, with the keys round it: `sandbox.enabled`."""
    for key in shapes:
        if key.endswith("!") and key[:-1] not in settings:
            return key[:-1]
    for key, value in settings.items():
        shape = shapes.get(key, shapes.get(f"{key}!", shapes.get("*")))
        if isinstance(shape, dict) and isinstance(value, dict):
            if inner_key := wrong_key(value, shape):
                return f"{key}.{inner_key}"
        elif shape is not None and not _fits(value, shape):
            return key
    return None


def _fits(value: Any, shape: Any) -> bool:
    match shape:
        case tuple():
            return any(_fits(value, choice) for choice in shape)
        case list():
            return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
        case dict():
            return isinstance(value, dict) and wrong_key(value, shape) is None
        case set():
            return isinstance(value, str) and value in shape
        case range():
            return type(value) is int and value in shape
    return type(value) is shape
