"""A loopback WebSocket server that records what it is sent."""

import threading
from contextlib import contextmanager, suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


@contextmanager
def socket_server(answer=lambda message, send: None, greet=lambda send: None, host="127.0.0.1"):
    """Gives a server with `url`, `heard` and `visitors`. `greet` and each `answer` run in threads of their own."""

    def apart(work, *args):
        def run():
            with suppress(ConnectionClosed):
                work(*args)

        threading.Thread(target=run, daemon=True).start()

    def attend(connection):
        server.visitors += 1
        apart(greet, connection.send)
        with suppress(ConnectionClosed):
            for message in connection:
                server.heard.append(message)
                apart(answer, message, connection.send)

    with serve(attend, "127.0.0.1", 0) as server:
        server.url, server.heard, server.visitors = f"ws://{host}:{server.socket.getsockname()[1]}", [], 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
