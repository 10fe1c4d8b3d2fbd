"""The connection to a server."""

import os
import random
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._http import HttpTransport
from ._transport import Json, Transport
from ._zeromq import ZeroMqTransport
from .errors import CartalError
from .project import Project


def _local_endpoint() -> str:
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    home = os.environ.get("CARTAL_HOME") or Path(data, "cartal")
    return f"ipc://{Path(home, 'server.sock').absolute()}"


class Client:
    """Calls a server's operations. One thread at a time may use it.

    `server` is an http://, https://, tcp:// or ipc:// address; without one, it is the stack that
    `cartal up` started. `server_key` and `curve_key` name files from `cartal keygen`. These and
    `token` default to the command line's environment variables. `ca_file` is a PEM file to trust
    in place of the system's authorities.

    A call waits `timeout` seconds for its reply, or for ever with None. Where the server is absent
    or unavailable it is sent again for `retry` seconds, and still takes effect only once.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        server_key: str | None = None,
        curve_key: str | None = None,
        ca_file: str | None = None,
        timeout: float | None = 120,
        retry: float = 5,
    ) -> None:
        server = server or os.environ.get("CARTAL_SERVER") or _local_endpoint()
        token = token or os.environ.get("CARTAL_TOKEN")
        self._retry = retry
        self._transport: Transport
        if server.startswith(("http://", "https://")):
            self._transport = HttpTransport(server, token, ca_file, timeout)
        else:
            server_key = server_key or os.environ.get("CARTAL_SERVER_KEY")
            curve_key = curve_key or os.environ.get("CARTAL_CURVE_KEY")
            self._transport = ZeroMqTransport(server, token, server_key, curve_key, timeout)

    def project(self, name: str, *, annotator: str | None = None) -> Project:
        """`annotator` is who labels, and is not needed with an annotator's token."""
        return Project(self.call, name, annotator)

    def call(self, op: str, /, **params: Any) -> Json:
        """Run any operation and return its result."""
        return self.request(op, params)[0]

    def request(
        self,
        op: str,
        params: Mapping[str, Any] | None = None,
        frames: Sequence[bytes] = (),
        *,
        key: str | None = None,
    ) -> tuple[Json, list[bytes]]:
        """`call` with binary frames both ways. `key` makes a call repeatable across processes."""
        key = key or str(uuid.uuid4())
        give_up = None
        pause = 0.02
        while True:
            try:
                return self._transport.exchange(op, params or {}, frames, key)
            except CartalError as error:
                give_up = give_up or time.monotonic() + self._retry
                if error.code != "unavailable" or time.monotonic() + pause > give_up:
                    raise
            time.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, 0.5)

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
