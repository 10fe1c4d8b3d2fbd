"""Calls over ZeroMQ."""

import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import zmq
from zmq.utils.monitor import recv_monitor_message

from ._transport import Json, encode, failure
from .errors import CartalError

_PROTOCOL_VERSION = 1
_CONNECT_SECONDS = 2
_REFUSALS = zmq.Event.HANDSHAKE_FAILED_AUTH | zmq.Event.HANDSHAKE_FAILED_PROTOCOL


def _read_key(path: str, kind: str) -> bytes:
    for line in Path(path).read_text(encoding="utf-8-sig").splitlines():
        words = line.split()
        if len(words) >= 2 and words[0] == kind and len(words[1]) == 40:
            return words[1].encode()
    raise CartalError("input", f'{path}: expected "{kind}" and a key, as `cartal keygen` writes')


class _Connection:
    """A socket, dropped at its first mishap so that no stale reply can arrive."""

    def __init__(self, endpoint: str, options: Mapping[int, int | bytes]) -> None:
        self.socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        for option, value in options.items():
            self.socket.set(option, value)
        self._endpoint = endpoint
        self._connected = False
        self._monitor: zmq.Socket[bytes] = self.socket.get_monitor_socket(
            zmq.Event.HANDSHAKE_SUCCEEDED | zmq.Event.DISCONNECTED | _REFUSALS
        )
        self._poller = zmq.Poller()
        self._poller.register(self.socket, zmq.POLLIN)
        self._poller.register(self._monitor, zmq.POLLIN)

    def receive(self, timeout: float | None) -> list[bytes]:
        start = time.monotonic()
        while True:
            limit = timeout if self._connected else _CONNECT_SECONDS
            left = None if limit is None else max(0, int(1000 * (start + limit - time.monotonic())))
            ready = dict(self._poller.poll(left))
            if self.socket in ready:
                return self.socket.recv_multipart()
            event = recv_monitor_message(self._monitor)["event"] if ready else 0
            if event & _REFUSALS:
                raise CartalError(
                    "denied", f"{self._endpoint} refused the connection: check the CURVE keys"
                )
            if event != zmq.Event.HANDSHAKE_SUCCEEDED:
                raise CartalError("unavailable", f"no answer from {self._endpoint}")
            self._connected = True

    def close(self) -> None:
        self.socket.disable_monitor()
        self._monitor.close(linger=0)
        self.socket.close(linger=0)


class ZeroMqTransport:
    def __init__(
        self,
        endpoint: str,
        token: str | None,
        server_key: str | None,
        curve_key: str | None,
        timeout: float | None,
    ) -> None:
        self._endpoint = endpoint
        self._head = {"v": _PROTOCOL_VERSION, "id": "1", **({"token": token} if token else {})}
        self._timeout = timeout
        self._connection: _Connection | None = None
        self._options: dict[int, int | bytes] = {
            zmq.LINGER: 0,
            zmq.IPV6: "[" in endpoint,
            zmq.HEARTBEAT_IVL: 2000,
            zmq.HEARTBEAT_TIMEOUT: 10000,
        }
        if bool(server_key) != bool(curve_key):
            raise CartalError("usage", "server_key and curve_key go together")
        if server_key and curve_key:
            secret = _read_key(curve_key, "curve-secret")
            self._options[zmq.CURVE_SERVERKEY] = _read_key(server_key, "curve-public")
            self._options[zmq.CURVE_SECRETKEY] = secret
            self._options[zmq.CURVE_PUBLICKEY] = zmq.curve_public(secret)

    def exchange(
        self, op: str, params: Mapping[str, Any], frames: Sequence[bytes], key: str
    ) -> tuple[Json, list[bytes]]:
        request = [encode({**self._head, "op": op, "params": params, "key": key}), *frames]
        try:
            if not self._connection:
                self._connection = _Connection(self._endpoint, self._options)
                self._connection.socket.connect(self._endpoint)
            self._connection.socket.send_multipart(request)
            head, *output = self._connection.receive(self._timeout)
        except BaseException as error:
            self.close()
            if isinstance(error, zmq.ZMQError):
                raise CartalError("usage", f"cannot use {self._endpoint}: {error}") from error
            raise
        reply = json.loads(head)
        if "error" in reply:
            raise failure(reply)
        return reply["result"], output

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
