"""Ports that stay free while their server is down, whatever other test processes do."""

import socket

# Systems give out ports from 32,768 on by themselves, to outgoing connections too.
FIRST, END, BLOCK = 10_000, 32_000, 500
HOST = "127.0.0.1"


def free_port():
    """For TCP and UDP. No test is given the same one again."""
    return next(_ports)


def _own_ports():
    """A process claims a block by holding its first port."""
    claims = []
    for first in range(FIRST, END, BLOCK):
        try:
            claims.append(socket.create_server((HOST, first)))
        except OSError:
            continue
        yield from filter(_is_free, range(first + 1, first + BLOCK))


def _is_free(port):
    try:
        with socket.create_server((HOST, port)), socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.bind((HOST, port))
    except OSError:
        return False
    return True


_ports = _own_ports()
