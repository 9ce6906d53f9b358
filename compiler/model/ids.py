"""The id of every finding, with its title and explanation. The output and the docs draw on this."""

from typing import NamedTuple, NewType

# Only `_register` makes one, so a misspelt id fails the type check.
RuleId = NewType("RuleId", str)


class Description(NamedTuple):
    title: str
    explanation: str


DESCRIPTIONS: dict[str, Description] = {}


def _register(name: str, title: str, explanation: str) -> RuleId:
    DESCRIPTIONS[name] = Description(title=title, explanation=" ".join(explanation.split()))
    return RuleId(name)


# The rules of the proof. Each title says what holds when there is no such finding.

CAP = _register(
    "cap",
    "Direct server tools at the first prompt are within the cap.",
    """An agent or its helper has more direct server tools than its cap, or a role or profile tries
    to raise a cap. Move tools from `direct` to `allow`, or deny some.""",
)
AMA_INACTIVE = _register(
    "ama-inactive",
    "The runtime will really start as it was compiled to.",
    """The runtime would not start as it was compiled to. Behind the gateway, `gateway.json` cannot
    be read. On Pi, one of the adapter's two files is missing or invalid, or the role lacks
    `codemode`. Allow `codemode`, or compile and apply again.""",
)
UNREACHABLE = _register(
    "unreachable",
    "Every granted tool, and every tool that a skill or the runtime needs, can be called.",
    """The agent should have a tool, and cannot call it. The message gives the cause. Allow what is
    missing, or remove the grant or the skill that needs it.""",
)
UNGRANTED_TOOL = _register(
    "ungranted-tool",
    "Every callable tool was granted, or added by the runtime.",
    """The agent's files give it a tool that its role does not, give its helper one that it lacks
    itself, or start a server otherwise than the catalog says. Compile and apply again, or change
    the policy to match.""",
)
PRIVILEGED_ROUTE = _register(
    "privileged-route",
    "No path leads to an unreviewed tool, or to a leader or admin tool that `privileged` did not name.",
    """The agent or its helper can reach such a tool, has a pattern that would admit one later, or
    would use a key that is not its own. Remove the first grant on the path, review the tool with
    `amac catalog classify`, or name it under `privileged`. That takes a profile of your own with
    `privileged: true`, or the built-in `lider`.""",
)
DENIED_TOOL = _register(
    "denied-tool",
    "No path leads to a denied tool.",
    """The role denies a tool that the agent or its helper can still reach, through another tool or
    because the runtime adds it. Deny the first tool on the path too, or drop the denial.""",
)
POLICY_RULE = _register(
    "policy-rule",
    "The policy's own `rules` hold.",
    """An agent or its helper reaches a tool that a `reach` rule keeps for others, or two entries of
    a `separate` rule. Remove the first grant on the path, or change the rule.""",
)

# Reading files.

SYNTAX = _register(
    "syntax",
    "A file cannot be parsed.",
    """It is not UTF-8 text, or not valid YAML, JSON or TOML, or it uses a YAML tag or merge key,
    which can lose a `deny` in silence. Correct the line that is shown.""",
)
SCHEMA = _register(
    "schema",
    "A value has the wrong form.",
    """A key is missing, or its value has the wrong type or spelling. `amac schema` prints what
    each file may hold.""",
)
UNKNOWN_KEY = _register(
    "unknown-key",
    "A key is not known.",
    "A misspelt key would otherwise be ignored. Correct it, or remove it.",
)
DUPLICATE_KEY = _register(
    "duplicate-key",
    "A key is given twice.",
    "Most parsers keep the last and drop the first. Join the two into one.",
)
LIMIT = _register(
    "limit",
    "A file is past an input limit.",
    "It is too large or too deeply nested. Check that it is the right file, or split it.",
)
FORMAT = _register(
    "format",
    "A file is from a later release, or damaged.",
    """amac does not rewrite a manifest, lock or record of `apply` that it cannot read. Upgrade
    amac.""",
)
CANNOT_READ = _register(
    "cannot-read",
    "A file cannot be read, or is of no known kind.",
    "Check the path that was given to `validate`, or say what the file is with `--kind`.",
)
CANNOT_RUN = _register(
    "cannot-run",
    "The command cannot run.",
    """It was used wrongly, or the machine is in the way: a missing file, no permission, a full
    disk. The exit status is 2.""",
)

# The policy, the team and the catalogs.

UNKNOWN_NAME = _register(
    "unknown-name",
    "A name matches nothing.",
    """No tool, set, role, profile, skill or agent has it. A mistyped denial would deny nothing, so
    this is an error. Correct the name, or list its catalog under `catalogs`.""",
)
AMBIGUOUS_NAME = _register(
    "ambiguous-name",
    "A selector has two readings.",
    """A tool has the name of a set, so a denial of the set could pass for one of the tool. Give
    the tool's catalog a `prefix`. Or a catalog named `host` or `policy` has a set that hides one of
    amac's: rename that catalog.""",
)
POLICY = _register(
    "policy",
    "The policy contradicts itself or the team.",
    """Each part is well formed, and together they cannot hold: a role extends itself, two agents
    share a key, an agent has a setting that its runtime does not take. The help gives the fix.""",
)
INCLUDE = _register(
    "include",
    "An `include` cannot be followed.",
    """Its file is missing, or it leads back to a file that includes it. Or its glob matches
    nothing, or meets a broken symlink, a folder that cannot be listed or a submodule that is not
    checked out. Each is relative to the file that it stands in.""",
)
LIMIT_BYPASS = _register(
    "limit-bypass",
    "No open door leads round a limit, an `ask`, `files`, `web` or a `no_flow` rule.",
    """Another argument, a sibling tool, another file server on the same folder, or one of the
    host's own tools can do what a safeguard holds back. Deny it, put it under `ask`, limit it as
    tightly, or accept it by name under the role's `trusted`.""",
)
POLICY_TEST = _register(
    "policy-test",
    "One of the policy's `tests` fails.",
    """The message has the expectation, and what was found. Correct the policy, or the test if the
    change was meant.""",
)
BASELINE = _register(
    "baseline",
    "An agent is not held to the baseline.",
    """`check --baseline FILE` holds every agent to the safeguards of the role `baseline` in that
    file, and to its `rules`. Give the agent's role the safeguard, or take away the tools that it is
    about. No exception or `trusted` of the repository's own excuses it.""",
)
EXCEPTION = _register(
    "exception",
    "An exception changes nothing, or would lift a denial.",
    """Remove it. An exception grants ordinary tools or excuses from a rule, and never lifts a
    denial, an access class or a cap.""",
)
EXPIRING = _register(
    "expiring",
    "An exception is in its last seven days.",
    """After its `until` day in UTC, `compile` and `check` will fail. Remove it, or give it a later
    day.""",
)
EXPIRED = _register(
    "expired",
    "An exception has ended.",
    """The gateway already refuses its tools. On Pi the agent keeps them until you remove the
    exception, compile and apply.""",
)
UNKNOWN_HOST = _register(
    "unknown-host",
    "A rule is about a host's own tools, and an agent has no `host`.",
    """amac cannot know which tools the program that runs the agent has, so it cannot prove the
    rule. Give the agent a `host` and a `body`.""",
)
UNENFORCEABLE = _register(
    "unenforceable",
    "The runtime cannot enforce what the role says.",
    """It is never ignored. Remove the statement, or give the role to an agent on a runtime that
    can enforce it.""",
)
CANCELLED_GRANT = _register(
    "cancelled-grant",
    "A role grants a tool by name, and denies it.",
    "The denial wins. Remove one of the two.",
)
EMPTY_GRANT = _register(
    "empty-grant",
    "A glob or set grants nothing.",
    """It matches only leader, admin or unreviewed tools. Review them with `amac catalog classify`,
    or name them under `privileged`.""",
)
SKILL = _register(
    "skill",
    "A skill cannot be used.",
    """Its `SKILL.md` is malformed, two skills share a name, or the version that an artifact pins
    is not here. Correct the skill, or check out the pinned version.""",
)
TEAM = _register(
    "team",
    "The team file would be refused.",
    "Its names or paths do not fit together as the adapter or the launcher requires. Correct it.",
)
TEAM_BOM = _register(
    "team-bom",
    "The team file starts with a byte order mark.",
    """amac reads past it, and the adapter stops Pi. It is a warning in `compile` and `check`, and
    an error in `validate` and `audit`. Save the file as UTF-8 without one.""",
)
CATALOG = _register(
    "catalog",
    "A catalog cannot be used.",
    """It cannot be read, its `server` is incomplete, a name clashes or is reserved, or it loosens
    a built-in catalog. A `prefix` settles most clashes.""",
)
LITERAL_SECRET = _register(
    "literal-secret",
    "A catalog holds what looks like a secret.",
    """Catalogs and artifacts are checked in. Put the secret in an environment variable, write
    `${NAME}` in its place, and renew it if it was committed.""",
)
TOOL_LIST = _register(
    "tool-list",
    "A server's list of tools cannot be used.",
    "It is an error reply, one page of several, or malformed. List the server's tools again.",
)
TOOL_NAME = _register(
    "tool-name",
    "A server's tool has a name that no catalog can hold, or that is too long to be direct.",
    """The first is left out, so no agent can be granted it, and only the server can rename it. Move
    the second to `allow`.""",
)
TASK_ONLY = _register(
    "task-only",
    "A server runs a tool only as a task.",
    "The gateway makes plain calls, so it withholds the tool. Leave it unreviewed, or deny it.",
)
DRIFT = _register(
    "drift",
    "A server's tools differ from its catalog.",
    "A tool is new, gone or defined otherwise. Read the change with `amac catalog verify --diff`, "
    "then pin it with `amac catalog accept`, or all of them with `amac catalog import`.",
)
LOOSENED = _register(
    "loosened",
    "`catalog classify` left a tool unchanged, since a glob or a set would have loosened it.",
    "To loosen a tool's class or effect, give its whole name.",
)

# The artifacts.

STALE = _register(
    "stale",
    "The artifacts are not what the policy compiles to.",
    "A file or the lock is out of date, missing or in conflict. Run `amac compile`, and commit.",
)
EDITED = _register(
    "edited",
    "A file that amac wrote was changed by hand.",
    "amac does not overwrite the edit. Carry it into the policy, then add `--force`.",
)
OTHER_TEAM = _register(
    "other-team",
    "The artifacts folder holds another team's artifacts.",
    """Compiling would remove them. Give each team its own `--out`. If it is the same team with
    new names, add `--force`.""",
)
ORPHANED = _register(
    "orphaned",
    "An artifact has no agent.",
    "The agent was removed or renamed. `amac compile` removes the artifact.",
)
UNTRACKED = _register(
    "untracked",
    "Git does not track a file that the proof read.",
    """A commit would lack an artifact, the lock, the team file, a policy file, a catalog, a skill,
    a symlink to one of them or a submodule's change, so `check` would fail in every other clone.
    Add it with `git add`, and see that no `.gitignore` leaves it out.""",
)
ROLLED_BACK = _register(
    "rolled-back",
    "An agent's artifact is an earlier one.",
    """It was proved against today's caps, classes, denials and rules, and may differ only in its
    grants: an older server, pin, mark or last day is an error. Make the policy agree, or end the
    rollback with `amac compile --force --agent NAME`.""",
)

# What is deployed.

BODY = _register(
    "body",
    "An agent's working folder cannot be used.",
    """It is missing, two agents would share its files, or an office lacks a marker that the
    launcher looks for. Give each agent a complete folder of its own.""",
)
SYMLINK = _register(
    "symlink",
    "A symbolic link leads out of the folder that amac may write to.",
    "Nothing is written outside the team's base, or an agent's `body`. Replace the link.",
)
DRIFTED = _register(
    "drifted",
    "A body differs from its artifact.",
    "See the change with `amac apply --dry-run`, then apply it.",
)
CARD = _register(
    "card",
    "A card is missing, or would be refused or misread.",
    """Three programs read a card, and agree only on one unquoted `tools:` line. `amac apply` writes
    that line; the rest of the card is yours.""",
)
CARD_COPY = _register(
    "card-copy",
    "An office's copy of a card differs from the leader's.",
    "The launcher would not open the office. `amac apply` writes the same tools in both.",
)
HELPER_CARD = _register(
    "helper-card",
    "An agent can spawn a card that the policy does not declare.",
    "Give the agent `helper: ROLE`, or disable or remove the card.",
)
ENV = _register(
    "env",
    "A body's `.env` gives the agent the wrong identity.",
    """An office lacks `BODY_ROLE=office` or holds another agent's key variable; as warnings, the
    auth header is the default or there is no `.env`. amac never writes the file, so edit it.""",
)
START_SCRIPT = _register(
    "start-script",
    "A start script is not the one that amac writes.",
    """A shell script can start Pi in ways that no reader can be sure of, so nothing is proved
    about it. Run `amac apply`, and call `.pi/start.sh` from a script of your own.""",
)
SECOND_EXTENSION = _register(
    "second-extension",
    "Pi loads another bridge or activator beside the adapter.",
    "The two would undo each other's work. Remove the other from Pi's settings or extensions.",
)
SETTINGS = _register(
    "settings",
    "Pi's settings or its list of servers cannot be read.",
    "What they load could not be checked, so nothing is proved. Correct the file.",
)
TEAM_FILE = _register(
    "team-file",
    "The team file's owner or mode would make the adapter stop Pi.",
    "It must belong to the user who runs the team, and nobody else may write to it.",
)
ALLOWLIST_MISMATCH = _register(
    "allowlist-mismatch",
    "`herramientas.json` lists tools that the allowlist leaves out.",
    "The agent does not have them. Grant them, or drop them from the file.",
)
BESIDE_GATEWAY = _register(
    "beside-gateway",
    "A host has a server beside the gateway.",
    """The policy does not bind it. That is an error if it is a catalogued server or another
    agent's gateway, and otherwise a warning. Remove the entry, and grant its tools in the policy.""",
)
NO_GATEWAY = _register(
    "no-gateway",
    "A host would not start the agent's gateway.",
    "The agent has none of its tools. Run `amac apply`.",
)
HOST_SETTINGS = _register(
    "host-settings",
    "A host's own settings undo what the policy asks, or are skipped.",
    """A bypass mode, a file that overrides amac's, or a hook that answers for the person is an error
    if the role relies on what it undoes. A folder that the host does not trust is a warning.""",
)
LEFT_BEHIND = _register(
    "left-behind",
    "What was applied to an agent is still in a body that it has left.",
    """The agent was removed, renamed or moved, and the old body still has its tool files, skills
    or gateway entry. The next `amac apply` with no agent named takes them out. Memory stores stay.""",
)
LISTING = _register(
    "listing",
    "An agent's optional tools are not listed as `listing_tokens` says.",
    """Pi's `codemode.inlineBudget` is missing or higher, which costs tokens, or the agent is not
    told the names of its optional tools. Run `amac apply`.""",
)
STORE = _register(
    "store",
    "A memory store is at risk.",
    """It is shared, readable by others, broken, or past 2,000 entries. Stop the agent before you
    repair or prune it.""",
)

# Sessions.

OUTSIDE_SURFACE = _register(
    "outside-surface",
    "A session shows a tool that the surface does not allow.",
    """It was declared or called, or was direct at the first prompt where it should not be. Apply
    and restart the agent; if the session is from before that, narrow `--since`.""",
)
ACCEPTANCE = _register(
    "acceptance",
    "The newest session did not run as compiled.",
    """It did not declare `codemode`, or its `cb_whoami` shows the wrong identity, mode or profile.
    Run `amac audit`, then restart the agent.""",
)
REFUSED = _register(
    "refused",
    "An agent tried a tool that it does not have.",
    "Nothing ran: the policy worked. Grant what the agent needs, or correct its instructions.",
)
NO_SESSIONS = _register(
    "no-sessions",
    "No session file was found.",
    "Say where the files are, with `--base`, `--sessions`, or `paths` in the manifest.",
)
PATTERN = _register(
    "pattern",
    "A pattern in a manifest matches no file.",
    "A relative pattern starts at the working folder, not at the manifest.",
)

# A repository with no policy.

OPEN_DOOR = _register(
    "open-door",
    "A call gets round one of a host's own rules.",
    """A denied or asked command runs in another spelling or as code on an interpreter's line, or a
    command, a program or a file server reaches a protected file or host. The finding shows the
    call. Narrow the rule that allows it, or run `amac init`.""",
)
IGNORED_RULE = _register(
    "ignored-rule",
    "A host ignores or misreads one of its own rules.",
    """The rule does not match the call that it was written for. It is an error if that call runs
    with nobody asked, and a warning if the host still asks. The help says what to write.""",
)
SKIPPED_FILE = _register(
    "skipped-file",
    "A host skips a whole file of rules.",
    """The file cannot be parsed, has a value that the host rejects, or lies where the host does not
    look. None of its rules holds. Correct it, or move it.""",
)
BYPASS_MODE = _register(
    "bypass-mode",
    "A host is set to ask nobody.",
    """Whatever no rule names then runs. It is an error if the repository has rules, since the agent
    can rewrite them, and otherwise a warning. Remove the setting.""",
)
OPEN_FLOW = _register(
    "open-flow",
    "An agent has private files, untrusted input and a way out, all unasked.",
    """Text on a web page or in an issue could tell it to send those files away. This is a warning.
    Make the host ask before one of the three.""",
)
