"""Tells which SDK a program ran on, from what it says to the engine."""

import socket
import socketserver
import threading
from contextlib import suppress

import hpack

_PREFACE, _FRAME_HEADER = 24, 9
_HEADERS, _PADDED, _PRIORITY = 0x1, 0x8, 0x20


class Tap(socketserver.ThreadingTCPServer):
    """Passes bytes unchanged between a program and the monitor, and notes each connection's user agent.

    A gRPC relay would not do: the engine reads the headers too, and the order of calls could change.
    """

    daemon_threads = True

    def __init__(self, monitor):
        super().__init__(("127.0.0.1", 0), _Connection)
        host, _, port = monitor.rpartition(":")
        self.monitor = host, int(port)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.user_agents = set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        self._opening = b""
        with suppress(ConnectionRefusedError), socket.create_connection(self.server.monitor) as monitor:
            for end in (monitor, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            answers = threading.Thread(target=_copy, args=[monitor, self.request, len], daemon=True)
            answers.start()
            _copy(self.request, monitor, self._read)
            answers.join()

    def _read(self, data):
        if self._opening is not None:
            self._opening += data
            if (headers := _first_headers(self._opening)) is not None:
                self.server.user_agents.add(headers.get("user-agent", ""))
                self._opening = None


def _copy(source, target, look):
    with suppress(OSError):
        while data := source.recv(1 << 20):
            look(data)
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def _first_headers(opening):
    """The headers of the first request in what an HTTP/2 client has sent, once they are all there."""
    start = _PREFACE
    while start + _FRAME_HEADER <= len(opening):
        kind, flags = opening[start + 3 : start + 5]
        end = start + _FRAME_HEADER + int.from_bytes(opening[start : start + 3], "big")
        if kind == _HEADERS and end <= len(opening):
            block = opening[start + _FRAME_HEADER : end]
            if flags & _PADDED:
                block = block[1 : len(block) - block[0]]
            return dict(hpack.Decoder().decode(block[5:] if flags & _PRIORITY else block))
        start = end
    return None
