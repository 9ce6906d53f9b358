"""gateway.json in, a surface out."""

from dataclasses import replace
from functools import lru_cache

from ...load.gateway import GatewayTools, load_gateway
from ...model.catalog import Toolbox
from ...model.findings import BadInput
from ...model.surface import GATEWAY, Defect, Files, Surface
from ...model.words import quote

_HELP = "run `amac compile --force`"


def readback(files: Files, toolbox: Toolbox) -> Surface:
    try:
        plan = load_gateway(files.get(GATEWAY, b""), GATEWAY)
    except BadInput as error:
        cause = error.findings[0]
        message = f"has a gateway that does not start: {cause.message if GATEWAY in files else 'its file is missing'}"
        return Surface(None, None, defects=(Defect("ama-inactive", message, GATEWAY, _HELP, line=cause.line),))
    return replace(_surface(plan.tools, toolbox), servers=plan.servers)


@lru_cache(maxsize=256)
def _surface(plan: GatewayTools, toolbox: Toolbox) -> Surface:
    """An entry is the tool that it calls, whatever name it goes by."""
    policy_names, defects = {}, []
    for alias, route in plan.routes.items():
        catalog = toolbox.catalogs.get(route.server)
        tool = catalog.tools.get((catalog.prefix or "") + route.name) if catalog else None
        if tool is None or not tool.on_server:
            policy_names[alias] = f"{route.server}:{route.name} (uncatalogued)"
            continue
        if tool.name != alias:
            policy_names[alias] = tool.name
        if tool.digest and route.digest != tool.digest:
            message = f"does not pin {quote(tool.name)} to the definition in its catalog"
            defects.append(Defect("ungranted-tool", message, GATEWAY, _HELP, tool.name, dated=True))
    names = frozenset(plan.routes)
    return Surface(
        mode="ama",
        profile=None,
        direct=frozenset(plan.direct),
        on_demand=frozenset(plan.on_demand),
        admitted=names,
        served=names,
        defects=tuple(defects),
        policy_names=policy_names,
    )
