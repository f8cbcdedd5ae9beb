"""Loopback ports for servers that run as processes."""

import socket
import time


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_listening(port, process, seconds=60):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            # A probe can be given the very port it asks for, and so connect to itself.
            if probe.connect_ex(("127.0.0.1", port)) == 0 and probe.getsockname()[1] != port:
                return
        time.sleep(0.01)
    raise RuntimeError(f"{process.args} did not listen on port {port} (exit status {process.poll()})")
