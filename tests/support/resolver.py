import socket

from towpath.net.ssrf_guard import Address


class StandInResolver:
    """Names under .test lead to loopback, yet count as public unless listed in `private`.

    Every other name is unknown, so nothing can leave this machine.
    """

    def __init__(self):
        self.private = {"127.0.0.1", "localhost"}
        self.unknown = set()
        self.offline = False
        self.asked = []

    async def __call__(self, host, port):
        self.asked.append(host)
        if host in self.private:
            return [Address("127.0.0.1", on_private_network=True)]
        if self.offline:
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        if host.endswith(".test") and host not in self.unknown:
            return [Address("127.0.0.1", on_private_network=False)]
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
