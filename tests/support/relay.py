"""A stretch of network on loopback that a test can cut.

It is a process of its own, since every call to the database passes through it. It prints its port, takes
the callers to cut off as lines of input, and ends with its input.
"""

import asyncio
import subprocess
import sys
from contextlib import contextmanager

HOST = "127.0.0.1"


class Relay:
    """Passes whatever reaches `address` on to a port, and the answers back."""

    def __init__(self, port):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(port)], **pipes, start_new_session=True
        )
        self.address = f"{HOST}:{int(self._process.stdout.readline())}"

    def close(self):
        self._process.communicate()

    @contextmanager
    def cut_from(self, names):
        """For callers that give these names as they connect, nothing is refused and nothing arrives yet."""
        self._tell(names)
        try:
            yield
        finally:
            self._tell(())

    def _tell(self, names):
        print(*names, file=self._process.stdin, flush=True)
        self._process.stdout.readline()


class _End(asyncio.Protocol):
    """One side of a link. What it receives goes to the `other` side, once the link is not cut."""

    def __init__(self, link):
        self._link, self.transport, self.other, self._held = link, None, None, []

    def connection_made(self, transport):
        self.transport = transport
        self._link.join(self)

    def data_received(self, data):
        self._link.greeting = self._link.greeting or data or b""
        self._held.append(data)
        self.flush()

    def connection_lost(self, _error):
        self.data_received(None)

    def flush(self):
        if self._held and not (self.other and self._link.is_open()):
            self._link.waiting.add(self)
            return
        while self._held:
            if (data := self._held.pop(0)) is None:
                self.other.transport.close()
            elif not self.other.transport.is_closing():
                self.other.transport.write(data)


class _Link:
    def __init__(self, port, cut_from, waiting):
        self._port, self._cut_from, self.waiting = port, cut_from, waiting
        self.greeting, self._caller = b"", None

    def is_open(self):
        return not any(name + b"\0" in self.greeting for name in self._cut_from)

    def join(self, end):
        if self._caller is None:
            self._caller, self._connecting = end, asyncio.create_task(self._connect())
        else:
            self._caller.other, end.other = end, self._caller
            self.waiting.discard(self._caller)
            self._caller.flush()

    async def _connect(self):
        try:
            await asyncio.get_running_loop().create_connection(lambda: _End(self), HOST, self._port)
        except OSError:
            self._caller.transport.close()


async def _serve(port):
    loop, orders, cut_from, waiting = asyncio.get_running_loop(), asyncio.StreamReader(), [], set()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(orders), sys.stdin)
    server = await loop.create_server(lambda: _End(_Link(port, cut_from, waiting)), HOST, 0, backlog=512)
    print(server.sockets[0].getsockname()[1], flush=True)
    async for order in orders:
        cut_from[:] = order.split()
        for end in list(waiting):
            waiting.discard(end)
            end.flush()
        print(flush=True)


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1])))
