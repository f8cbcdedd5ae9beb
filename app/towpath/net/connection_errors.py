"""Turns a failed connection into an error that the user can read."""

import errno
import re
import socket
import ssl
from collections.abc import Iterator

import httpcore

from towpath.model.errors import ErrorKind, MaybeOffline, TowpathError
from towpath.model.translation import _
from towpath.net.decompression import cut_short

_NO_NETWORK = (errno.ENETUNREACH, errno.ENETDOWN)
_NO_DNS_ANSWER = (socket.EAI_AGAIN, socket.EAI_FAIL)
_ISSUER_NOT_FOUND = (20, 21)  # OpenSSL's X509_V_ERR codes for a chain that stops short
# OpenSSL's reasons when the two sides share no cipher, key size or version of TLS.
_OLD_TLS = re.compile(
    "HANDSHAKE_FAILURE|INSUFFICIENT_SECURITY|PROTOCOL_VERSION|UNSUPPORTED_PROTOCOL|KEY_TOO_SMALL"
    "|LEGACY_RENEGOTIATION|WRONG_SIGNATURE_TYPE"
)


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
    tls = next((cause for cause in causes if isinstance(cause, ssl.SSLError)), None)
    if isinstance(tls, ssl.SSLCertVerificationError):
        return _bad_certificate(tls, host)
    if isinstance(error, TimeoutError | httpcore.TimeoutException):
        kind, words = ErrorKind.TIMED_OUT, _("{host} took too long to answer.")
    elif answered:
        return cut_short()
    elif tls and _OLD_TLS.search(getattr(tls, "reason", None) or ""):
        kind = ErrorKind.UNREACHABLE
        words = _(
            "{host} offers no cipher that Towpath accepts. Its encryption is probably too old to be safe."
        )
    elif proxied and (lookup or isinstance(error, httpcore.ProxyError | httpcore.ConnectError)):
        kind, words = ErrorKind.PROXY, _("{host} could not be reached through the proxy.")
    elif lookup and lookup.errno in _NO_DNS_ANSWER:
        kind, words = ErrorKind.NO_SUCH_HOST, _("The name servers for {host} do not answer.")
    elif lookup:
        kind, words = ErrorKind.NO_SUCH_HOST, _("There is no server called {host}.")
    elif is_no_route(error):
        kind, words = ErrorKind.UNREACHABLE, _("This network has no route to {host}.")
    elif tls:
        kind, words = ErrorKind.UNREACHABLE, _("A secure connection to {host} could not be made.")
    elif isinstance(error, httpcore.ConnectError):
        kind, words = ErrorKind.UNREACHABLE, _("{host} is not taking connections.")
    # httpcore 1.0 has one exception for both, and only its text tells a bad answer from none.
    elif isinstance(error, httpcore.RemoteProtocolError) and "disconnected" not in str(error):
        kind, words = ErrorKind.UNREACHABLE, _("{host} answered, but its headers are not valid HTTP.")
    else:
        kind, words = ErrorKind.UNREACHABLE, _("{host} hung up without a proper answer.")
    explained = TowpathError(kind, words.format(host=host))
    if lookup and lookup.errno == socket.EAI_AGAIN:
        words = _("{host} could not be looked up. Is this computer online? If so, the site’s DNS is down.")
    elif is_no_route(error):
        words = _("{host} could not be reached. Is this computer online?")
    else:
        return explained
    return MaybeOffline(words.format(host=host), if_online=explained)


def _bad_certificate(error: ssl.SSLCertVerificationError, host: str) -> TowpathError:
    detail = getattr(error, "verify_message", None) or _("not trusted")
    if getattr(error, "verify_code", None) in _ISSUER_NOT_FOUND:
        # OpenSSL reports the two causes alike.
        words = _(
            "The certificate of {host} cannot be trusted: the server leaves out an intermediate certificate, "
            "or this computer does not know its authority."
        )
    else:
        words = _("The certificate of {host} cannot be trusted ({detail}).")
    return TowpathError(ErrorKind.BAD_CERTIFICATE, words.format(host=host, detail=detail.rstrip(".")))
