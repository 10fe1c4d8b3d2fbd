"""How a call fails, and what it says in passing."""

import sys
import warnings


class CartalError(Exception):
    """`code` is usage, input, limit, not_found, conflict, denied, unavailable, canceled or system.

    Only "unavailable" is worth another try, and the client has made those that it was allowed.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class CartalWarning(UserWarning):
    """What the command line would note: rows that were left out, a certificate that is void."""


def warn(message: str) -> None:
    """Blames the caller's own line, so that Python shows the warning for each of them."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, CartalWarning, stacklevel=level)
