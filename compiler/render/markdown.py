"""Messages as Markdown in which no text of a user or a server acts.

GitHub makes mentions, emoji and links of plain text even after it has been escaped, and leaves
only code alone. So whatever is not an ordinary word is shown as code.
"""

import re

from ..model.words import printable

# What `quote` writes: text between two equal runs of backticks, padded if the runs are long.
_QUOTED = re.compile(r"(?<!`)(?:`([^`]+)`|(``+) (.*?) \2)(?!`)")
_ORDINARY_WORD = re.compile(r"\(?(?:[A-Za-z]+(?:['-][A-Za-z]+)*|\d+(?:[,.-]\d+)*)?[),.:;]*")
_SAFE_IN_BACKTICKS = re.compile(r"[\w./:*>()-]+(?: [\w./:*>()-]+)*")


def code_span(text: str) -> str:
    if _SAFE_IN_BACKTICKS.fullmatch(text):
        return f"`{text}`"
    escaped = re.sub(r"[^A-Za-z0-9 ]", lambda match: f"&#{ord(match[0])};", printable(text))
    return f"<code>{escaped}</code>"


def sentence(message: str) -> str:
    """Converts a message, in which users' text stands in backticks."""
    parts, position = [], 0
    for quoted in _QUOTED.finditer(message):
        parts.append(_prose(message[position : quoted.start()]))
        parts.append(code_span(quoted[3] if quoted[2] else quoted[1]))
        position = quoted.end()
    return "".join(parts) + _prose(message[position:])


def _prose(text: str) -> str:
    return " ".join(map(_word, text.split(" ")))


def _word(word: str) -> str:
    return word if word == "->" or _ORDINARY_WORD.fullmatch(word) else code_span(word)
