"""Who is who in a pi-oficinas team."""

from ...model.team import Team

LEADER_RUNTIME, OFFICE_RUNTIME = "pi", "oficina"


def leader_of(team: Team) -> str:
    return str(team.settings["lider"])


def offices_of(team: Team) -> list[str]:
    return list(team.settings["oficinas"])


def soul_of(team: Team, agent: str) -> str:
    default = f"{team.settings['soul_prefix']}/{agent}/Vigente/SOUL.md"
    return str(team.settings.get("souls", {}).get(agent, default))
