"""The `sitecustomize` of the apps from PyPI. They may listen, but connect to nothing and look up no other host."""

import sys


def refuse_outbound(event: str, arguments: tuple[object, ...]) -> None:
    looks_up = event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", None)
    if looks_up or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        raise PermissionError("Outbound calls are off.")


if __name__ == "sitecustomize":
    sys.addaudithook(refuse_outbound)
