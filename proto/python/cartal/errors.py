"""How a call fails."""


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
