"""Turns a failed connection into an error that the user can read."""

import errno
import socket
import ssl
from collections.abc import Iterator

import httpcore

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.net.decompression import cut_short

_NO_NETWORK = (errno.ENETUNREACH, errno.ENETDOWN)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def is_no_route(error: BaseException) -> bool:
    return any(isinstance(cause, OSError) and cause.errno in _NO_NETWORK for cause in _causes(error))


def explain(error: Exception, host: str, *, proxied: bool, answered: bool) -> TowpathError:
    """Describe the failure without the library's message, which can quote secret URLs and headers."""
    causes = list(_causes(error))
    lookup = next((cause for cause in causes if isinstance(cause, socket.gaierror)), None)
    certificate = next((cause for cause in causes if isinstance(cause, ssl.SSLCertVerificationError)), None)
    if certificate:
        detail = getattr(certificate, "verify_message", None) or _("not trusted")
        words = _("The certificate of {host} cannot be trusted ({detail}).")
        return TowpathError(ErrorKind.BAD_CERTIFICATE, words.format(host=host, detail=detail.rstrip(".")))
    if isinstance(error, TimeoutError | httpcore.TimeoutException):
        kind, words = ErrorKind.TIMED_OUT, _("{host} took too long to answer.")
    elif answered:
        return cut_short()
    elif (lookup and lookup.errno == socket.EAI_AGAIN) or is_no_route(error):
        kind, words = ErrorKind.OFFLINE, _("{host} could not be reached. Is this computer online?")
    elif proxied and (lookup or isinstance(error, httpcore.ProxyError | httpcore.ConnectError)):
        kind, words = ErrorKind.PROXY, _("{host} could not be reached through the proxy.")
    elif lookup:
        kind, words = ErrorKind.NO_SUCH_HOST, _("There is no server called {host}.")
    elif any(isinstance(cause, ssl.SSLError) for cause in causes):
        kind, words = ErrorKind.UNREACHABLE, _("A secure connection to {host} could not be made.")
    elif isinstance(error, httpcore.ConnectError):
        kind, words = ErrorKind.UNREACHABLE, _("{host} is not taking connections.")
    else:
        kind, words = ErrorKind.UNREACHABLE, _("{host} hung up without a proper answer.")
    return TowpathError(kind, words.format(host=host))
