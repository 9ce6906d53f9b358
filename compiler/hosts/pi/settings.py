"""Pi's `settings.json`, as far as it says how much codemode lists."""

from ...formats.json_file import parse_json
from ...model.findings import BadInput


def inline_budget(data: bytes | None) -> int | None:
    """None if Pi would use its default."""
    try:
        value = parse_json((data or b"{}").decode("utf-8-sig", "replace"), "").data
    except BadInput:
        return None
    for key in ("codemode", "inlineBudget"):
        value = value.get(key) if isinstance(value, dict) else None
    if type(value) in (int, float) and 0 <= value < float("inf"):
        return int(value)
    return None
