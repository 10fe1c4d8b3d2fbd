"""What the ways of reaching a server have in common."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ._values import plain
from .errors import CartalError

Json = dict[str, Any]


class Transport(Protocol):
    def exchange(
        self, op: str, params: Mapping[str, Any], frames: Sequence[bytes], key: str
    ) -> tuple[Json, list[bytes]]:
        """Make one attempt. A lost connection raises "unavailable"."""

    def close(self) -> None: ...


def encode(value: Mapping[str, Any]) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=plain).encode()


def failure(reply: Json) -> CartalError:
    return CartalError(reply["error"]["code"], reply["error"]["message"])
