"""A server's questions to the person, and the links that it asks them to open."""

from mcp.shared.exceptions import MCPError

from ..client.messages import Json
from ..model.words import quote
from .calls import error_result


def name_the_asker(server: str, question: Json) -> Json:
    """Puts the server's name first. The host knows only the gateway's."""
    return question | {"message": f"Server {quote(server)} asks: {question.get('message', '')}"}


def links_in(error: MCPError) -> list[Json]:
    """The links in an older server's error that says "open this URL first"."""
    match error.data:
        case {"elicitations": list() as links}:
            return [link for link in links if isinstance(link, dict)]
    return []


def links_as_result(error: MCPError) -> Json:
    """That error as a tool's own, for a 2026-07-28 host, which must not be sent its code."""
    links = [f"{link.get('message')} {link.get('url')}" for link in links_in(error)]
    advice = "The user must open each link first. Then call the tool again."
    return error_result("\n".join([error.message, *links, advice]))
