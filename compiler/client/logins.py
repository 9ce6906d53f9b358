"""OAuth logins, on the SDK's client. They are the user's, and lie outside every repository."""

from functools import partial
from pathlib import Path

import httpx2
from mcp.client.oauth import (
    AuthorizationHandler,
    AuthorizationRequiredError,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    UserAuth,
    authorize_in_browser,
)

from ..model.findings import CannotRun
from ..model.words import printable
from .failures import NeedsLogin, ServerDown
from .settings import Settings, uses_proxies


def logins_folder() -> Path:
    """The folder of the tokens. No variable moves it, since a host may not pass that on."""
    return Path.home() / ".local" / "state" / "amac" / "logins"


def stored_login(url: str, handler: AuthorizationHandler | None = None) -> UserAuth:
    """The login for one server, which refreshes itself. With no handler it opens no browser."""
    folder = logins_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    app = OAuthApp(
        "amac",
        store=FileOAuthStore(folder, encryption_key=None),
        authorization_handler=handler,
        http_client_factory=partial(httpx2.AsyncClient, trust_env=uses_proxies(url)),
    )
    return app.auth(url, user_id="local")


async def log_in(settings: Settings, seconds: float) -> None:
    handler = partial(authorize_in_browser, timeout=seconds)
    try:
        await stored_login(settings.server["url"], handler).authorize()
    except PreRegistrationRequiredError:
        message = "cannot log in: the server does not let a new client register"
        raise CannotRun(
            message, "use a token of its own in `headers`, in place of `auth`"
        ) from None
    except (OAuthError, ValueError) as error:
        help = "check that the server is up and takes OAuth, then run the command again"
        raise CannotRun(f"cannot log in: {_words(error, settings)}", help) from None


async def log_out(settings: Settings) -> str:
    """What became of the login: `none`, `revoked`, or just `deleted`."""
    try:
        login = stored_login(settings.server["url"])
        had_tokens = await login.get_tokens() is not None
        was_revoked = await login.delete_tokens()
    except (OAuthError, ValueError) as error:
        help = f"to forget every login, delete {logins_folder()}"
        raise CannotRun(f"cannot log out: {_words(error, settings)}", help) from None
    if not had_tokens:
        return "none"
    if was_revoked:
        return "revoked"
    return "deleted"


def login_failure(error: Exception, settings: Settings) -> Exception:
    if isinstance(error, AuthorizationRequiredError):
        return NeedsLogin("it needs a login")
    if not isinstance(error, OAuthError):
        return error
    if error.reason in ("new_token_rejected", "scope_not_granted"):
        return NeedsLogin("it does not accept the login")
    return ServerDown(f"its login cannot be used: {_words(error, settings)}")


def _words(error: Exception, settings: Settings) -> str:
    text = printable(settings.scrub(str(error))[:300])
    return text[:1].lower() + text[1:]
