"""Calls over HTTP, on one connection that is kept alive."""

import http.client
import json
import ssl
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlsplit

from ._transport import Json, encode, failure
from .errors import CartalError

_GATEWAY_FAILURES = (502, 503, 504)


class HttpTransport:
    def __init__(
        self, url: str, token: str | None, ca_file: str | None, timeout: float | None
    ) -> None:
        parts = urlsplit(url)
        self._url = url
        self._prefix = parts.path.rstrip("/") + "/v1/"
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._connection = (
            http.client.HTTPSConnection(
                parts.netloc, timeout=timeout, context=ssl.create_default_context(cafile=ca_file)
            )
            if parts.scheme == "https"
            else http.client.HTTPConnection(parts.netloc, timeout=timeout)
        )

    def exchange(
        self, op: str, params: Mapping[str, Any], frames: Sequence[bytes], key: str
    ) -> tuple[Json, list[bytes]]:
        if frames:
            raise CartalError("usage", "binary frames need a tcp:// or ipc:// server")
        headers = {**self._headers, "Idempotency-Key": quote(key)}
        status, content_type, body = self._post(self._prefix + quote(op), encode(params), headers)
        if content_type != "application/json":
            code = "unavailable" if status in _GATEWAY_FAILURES else "system"
            raise CartalError(code, f"{self._url} answered {status}, and not as cartal does")
        reply: Json = json.loads(body)
        if status != 200:
            raise failure(reply)
        return reply, []

    def _post(self, path: str, body: bytes, headers: dict[str, str]) -> tuple[int, str, bytes]:
        try:
            self._connection.request("POST", path, body, headers)
            response = self._connection.getresponse()
            return response.status, response.headers.get_content_type(), response.read()
        except BaseException as error:
            # Even an interrupt leaves the connection in the middle of an exchange.
            self.close()
            if isinstance(error, ssl.SSLCertVerificationError):
                raise CartalError("denied", f"cannot trust {self._url}: {error}") from error
            if isinstance(error, OSError | http.client.HTTPException):
                raise CartalError("unavailable", f"no answer from {self._url}: {error}") from error
            raise

    def close(self) -> None:
        self._connection.close()
