"""The lines with which an audit opens: what each host's agent can do with nobody asked."""

from collections.abc import Sequence
from typing import Any

from click import style

from ..model.native import Unasked
from ..model.words import printable


def unasked_text(hosts: Sequence[Unasked]) -> str:
    lines = []
    for host in hosts:
        files = printable(", ".join(host.files))
        lines.append(f"{style(host.host, bold=True)} ({files}), with nobody asked:")
        lines += [f"  {verb:<8} {phrase}" for verb, phrase in host.can.items()]
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def unasked_json(hosts: Sequence[Unasked]) -> dict[str, Any]:
    found = [{"name": each.host, "files": list(each.files), "unasked": each.can} for each in hosts]
    return {"hosts": found} if found else {}
