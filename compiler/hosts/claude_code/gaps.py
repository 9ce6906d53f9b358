"""The settings under which Claude Code's `deny` and `ask` rules do not hold."""

from collections.abc import Iterator, Sequence

from ...model.host_tools import SHELL
from ...model.permissions import Gap
from ...model.words import quote
from ..mcp.reading import EVERY_KIND, Config, byte_order_marks, strongest
from ..mcp.shapes import wrong_key
from .shapes import SETTINGS


def gaps_in(settings: Sequence[Config], headers: Sequence[Config]) -> Iterator[Gap]:
    """`headers` are those of the subagents and skills."""
    yield from byte_order_marks(settings, "claude-code")
    yield from _skipped_files(settings)
    yield from _discarded_rules(settings)
    yield from _sandbox_answers(settings)
    yield from _bypass_modes(settings, headers)
    yield from _answering_hooks([*settings, *headers])


def is_skipped(config: Config) -> bool:
    """One value of the wrong shape voids a whole file. Of a managed one, the rest still counts."""
    return config.scope != "managed" and wrong_key(config.data, SETTINGS) is not None


def _skipped_files(settings: Sequence[Config]) -> Iterator[Gap]:
    for config in settings:
        if config.scope != "user" and is_skipped(config):
            key = str(wrong_key(config.data, SETTINGS))
            message = (
                f"has a value of {quote(key)} that claude-code rejects, so it skips this whole file"
            )
            help = "correct it; `claude doctor` says what is expected"
            yield Gap(config.finding(message, help), is_total=True)


def _discarded_rules(settings: Sequence[Config]) -> Iterator[Gap]:
    for config in settings:
        if config.scope == "managed" and config.get("allowManagedPermissionRulesOnly"):
            message = (
                "has `allowManagedPermissionRulesOnly` in the managed settings of claude-code, "
            )
            message += "which discards the project's rules"
            finding = config.finding(message, "ask your administrator to remove it")
            yield Gap(finding, denials=EVERY_KIND, questions=EVERY_KIND)


def _sandbox_answers(settings: Sequence[Config]) -> Iterator[Gap]:
    """Unless this setting is false, a command in the sandbox runs whatever rule says to ask."""
    key = ("sandbox", "autoAllowBashIfSandboxed")
    name = quote(".".join(key))
    config = strongest(settings, *key)
    if config and config.get(*key) is not False:
        message = f"has {name} on, so claude-code runs commands in its sandbox unasked"
        yield Gap(
            config.finding(message, f"remove {name} from this file"), questions=frozenset([SHELL])
        )
    if not config and (asking := strongest(settings, "permissions", "ask")):
        message = f"does not have {name} off, so claude-code runs commands in its sandbox unasked"
        yield Gap(asking.finding(message, "run `amac apply`"), questions=frozenset([SHELL]))


def _bypass_modes(settings: Sequence[Config], headers: Sequence[Config]) -> Iterator[Gap]:
    modes = [(config, ("permissions", "defaultMode")) for config in settings]
    for config, key in [*modes, *((config, ("permissionMode",)) for config in headers)]:
        if config.get(*key) == "bypassPermissions":
            message = f"has `{'.'.join(key)}: bypassPermissions` in the settings of claude-code: "
            message += "the agent may then rewrite its own settings unasked"
            finding = config.finding(message, "remove it")
            yield Gap(finding, denials=EVERY_KIND, questions=EVERY_KIND, answers_gateway=True)


def _answering_hooks(configs: Sequence[Config]) -> Iterator[Gap]:
    for config in configs:
        for event in ("PermissionRequest", "Elicitation", "ElicitationResult"):
            if not config.get("hooks", event):
                continue
            message = f"has `hooks.{event}` in the settings of claude-code: "
            message += "such a hook can answer in place of the person"
            finding = config.finding(message, "remove it")
            if event == "PermissionRequest":
                yield Gap(finding, questions=EVERY_KIND)
            else:
                yield Gap(finding, answers_gateway=True)
