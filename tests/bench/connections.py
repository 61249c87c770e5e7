"""An HTTP client that does almost nothing, since its work is taken from the server's cores."""

import asyncio
from collections import deque
from typing import NamedTuple
from urllib.parse import urlsplit

# Requests take turns among at least so many, which spreads them over the workers.
FEWEST = 64


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class Connections:
    """It opens another whenever all are busy, so a slow server gets no fewer requests."""

    def __init__(self, address):
        self._address, self._idle = urlsplit(address), deque()

    async def send(self, method, path, headers, body=b""):
        reader, writer = await self._free()
        headers = {"Host": self._address.netloc, **headers} | ({"Content-Length": len(body)} if body else {})
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        writer.write(f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode() + body)
        first, *lines = (await reader.readuntil(b"\r\n\r\n"))[:-4].decode().split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        status = int(first.split()[1])
        body = await reader.readexactly(0 if status == 304 else int(headers["content-length"]))
        if headers.get("connection") == "close":
            writer.close()
        else:
            self._idle.append((reader, writer))
        return Reply(status, headers, body)

    def close(self):
        for _, writer in self._idle:
            writer.close()

    async def _free(self):
        while len(self._idle) >= FEWEST:
            reader, writer = self._idle.popleft()
            if not reader.at_eof():
                return reader, writer
            writer.close()
        return await asyncio.open_connection(self._address.hostname, self._address.port)
