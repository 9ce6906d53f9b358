"""One run of the guard: it reads a call from a host's hook, judges it, logs it and replies.

It runs before every call of a tool, so it imports as little as it can. Whatever goes wrong, the
call is refused.
"""

import json
import os
import signal
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn, cast

from ..enforce.answer import Answer, strictest
from ..enforce.call import Call
from .agent import CannotGuard, GuardedAgent, find_agent
from .log import log_decision
from .wording import for_the_model

if TYPE_CHECKING:
    from ..hosts.interface import HostHook

MOST_BYTES = 16 << 20
# Every host waits for at least a minute.
MOST_SECONDS = 20
_BLOCKS_THE_CALL = 2


class _OutOfTime(BaseException):
    """Not an Exception, so that no handler on the way can take it for its own."""


def guard(artifact: str, host: str) -> int:
    """Answers the call on stdin. Returns the exit status."""
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(MOST_SECONDS)
    hook = None
    try:
        hook = cast("HostHook", import_module(f"amac.hosts.{host.replace('-', '_')}.hook"))
        reply = _reply(hook, find_agent(artifact, hook), host)
    except CannotGuard as obstacle:
        return _block(hook, str(obstacle))
    except _OutOfTime:
        return _block(
            hook, f"it could not be judged in {MOST_SECONDS} seconds. Try a smaller call."
        )
    except Exception as error:
        return _block(hook, f"the guard failed ({type(error).__name__}: {error}). Tell the user.")
    finally:
        signal.alarm(0)
    if reply is not None:
        print(json.dumps(reply))
    return 0


def _reply(hook: "HostHook", agent: GuardedAgent, host: str) -> dict[str, Any] | None:
    event = _read_event()
    try:
        call = hook.parse_call(event)
    except ValueError as fault:
        call, answer = Call("", None, (), agent.project), Answer("refused", str(fault))
    else:
        answer = agent.judge(call)
        if hasattr(hook, "judge_more"):
            answer = strictest([answer, hook.judge_more(call, event)])
    log_decision(agent, host, call, answer)
    return hook.reply(answer._replace(reason=for_the_model(answer)), call, event)


def _read_event() -> dict[str, Any]:
    data = sys.stdin.buffer.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise CannotGuard(f"the call is larger than {MOST_BYTES >> 20} MiB. Make it in parts.")
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise CannotGuard("the hook's input is not a JSON object, or is nested too deeply.")
    return event


def _give_up(*_: object) -> NoReturn:
    raise _OutOfTime


def _block(hook: object, reason: str) -> int:
    """A hook has `refusal` if its host does not show stderr to the model."""
    message = f"amac refused this call: {reason}"
    os.write(2, f"{message}\n".encode(errors="backslashreplace"))
    if hasattr(hook, "refusal"):
        print(hook.refusal(message))
    return _BLOCKS_THE_CALL
