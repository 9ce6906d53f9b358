"""What the model, or the person who is asked, is told about an answer."""

from ..enforce.answer import Answer

_INSTEAD = {
    "files.hidden": "Work without it: name the files or folders that you need.",
    "files.read_only": "Leave it as it is, or tell the user what to change.",
    "files.read": "Read only there.",
    "files.write": "Write only there, or tell the user what to change.",
    "web": "Fetch only from the hosts that it lists.",
    "commands.otherwise": "Use plain commands that only read, or that the policy lists.",
}
_OTHERWISE = "Do not try another way to do it: leave it to the user."


def for_the_model(answer: Answer) -> str:
    """The reason, with the policy's line and, for a refusal, what may be done instead."""
    why = f"{answer.reason} ({answer.statement})" if answer.statement else answer.reason
    if answer.word != "refused":
        return f"amac: {why}"
    if not answer.statement:
        return f"amac refused this call: {why}."
    instead = _INSTEAD.get(answer.statement.partition(":")[0], _OTHERWISE)
    return f"amac refused this call: {why}. {instead}"
