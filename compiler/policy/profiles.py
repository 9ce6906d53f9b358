"""Built-in profiles, as a policy lowers or adds to them."""

from collections.abc import Mapping

from ..model import ids
from ..model.findings import Finding
from ..model.policy import ProfileSpec
from ..model.roles import LEADER_PROFILE
from ..model.words import nearest, quote
from .load import built_in_policy


def resolve_profiles(
    own: Mapping[str, ProfileSpec], findings: list[Finding]
) -> dict[str, ProfileSpec]:
    built_in = built_in_policy().profiles
    profiles = dict(built_in)
    for name, spec in own.items():
        base = built_in.get(name)
        if base is None or base.cap is None:
            if spec.cap is None:
                help = nearest(name, built_in, "add `cap`")
                findings.append(
                    Finding(
                        rule=ids.POLICY,
                        message=f"new profile {quote(name)} has no cap",
                        at=spec.at,
                        help=help,
                    )
                )
            profiles[name] = spec
        elif spec.cap and spec.cap.most > base.cap.most:
            message = f"the cap of `{name}` is {base.cap.most}, and can only be lowered"
            findings.append(
                Finding(
                    rule=ids.CAP,
                    message=message,
                    at=spec.cap.at,
                    help="for runtime `mcp`, add a profile of your own",
                )
            )
        elif spec.privileged and not base.privileged:
            message = f"profile `{name}` cannot be made privileged"
            findings.append(
                Finding(
                    rule=ids.POLICY,
                    message=message,
                    at=spec.at,
                    help=f"give the role the `{LEADER_PROFILE}` profile",
                )
            )
        else:
            permits = base.privileged if spec.privileged is None else spec.privileged
            profiles[name] = ProfileSpec(spec.cap or base.cap, permits, spec.at)
    return profiles
