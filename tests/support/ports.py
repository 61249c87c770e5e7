"""Ports on loopback that stay the tests' own."""

import atexit
import socket

HOST = "127.0.0.1"


def reserved_port():
    """A server may listen on it. Until then, and while that server is down, it refuses connections."""
    holder = socket.socket()
    atexit.register(holder.close)
    holder.bind((HOST, 0))
    for shared in (socket.SO_REUSEADDR, socket.SO_REUSEPORT):
        holder.setsockopt(socket.SOL_SOCKET, shared, 1)
    return holder.getsockname()[1]
