"""From scanned files to the requests that count, each with its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from .lines import iso
from .manifest import Item
from .scan import Reply, scan


class Request(msgspec.Struct):
    """The fields and their order are those of upstream's format 2."""

    date: str
    provider: str
    model: str
    response_model: Any
    input_tokens: float
    input: float
    cache_read: float
    cache_write: float
    cost_per_request_usd: float
    stop_reason: Any
    line: int
    house: str
    role: str
    perfil: str
    body: str | None
    session_file: str
    session_start: str
    phase: str
    first_request: bool
    high_cache_write: bool


class Tally:
    """Counts the requests of files in reading order. The first file to have a request owns it."""

    def __init__(self, high_tokens: int, high_ratio: float) -> None:
        self._high_tokens = high_tokens
        self._high_ratio = high_ratio
        # The calls that have been counted, by owner, provider and model.
        self._seen: dict[tuple[str | None, str, str], set[Any]] = defaultdict(set)
        self.diagnostics: Counter[str] = Counter()
        self.requests: list[Request] = []

    def add_file(self, path: str, item: Item) -> None:
        start, replies, skipped = scan(path)
        self.diagnostics.update(skipped)
        replies = list(self._new_replies(item, replies, start))
        if not replies:
            self.diagnostics["sessions_without_new_usable_requests"] += 1
            return
        if start is None:
            self.diagnostics["start_inferred_from_first_request"] += 1
            start = min(reply.time for reply in replies)
        self.requests += self._requests(path, item, start, replies)

    def _new_replies(self, item: Item, replies: list[Reply], start: int | None) -> Iterator[Reply]:
        """Those that are neither inherited from a parent session nor counted yet."""
        for reply in replies:
            seen = self._seen[item.owner, reply.provider, reply.model]
            if start is not None and reply.time < start:
                self.diagnostics["inherited_history_messages"] += 1
            elif reply.call is not None and reply.call in seen:
                self.diagnostics["duplicate_requests"] += 1
            else:
                seen.add(reply.call)
                yield reply

    def _requests(
        self, path: str, item: Item, start: int, replies: list[Reply]
    ) -> Iterator[Request]:
        session_start = iso(start)
        phase, perfil = item.labels(start)
        for reply in replies:
            total = reply.fresh_tokens + reply.cache_read + reply.cache_write
            share = reply.cache_write / max(total, 1)
            yield Request(
                date=iso(reply.time),
                provider=reply.provider,
                model=reply.model,
                response_model=reply.answered_by,
                input_tokens=total,
                input=reply.fresh_tokens,
                cache_read=reply.cache_read,
                cache_write=reply.cache_write,
                cost_per_request_usd=reply.cost,
                stop_reason=reply.stop_reason,
                line=reply.line,
                house=item.house,
                role=item.role,
                perfil=perfil,
                body=item.body,
                session_file=path,
                session_start=session_start,
                phase=phase,
                first_request=reply is replies[0],
                high_cache_write=reply.cache_write >= self._high_tokens
                and share >= self._high_ratio,
            )
