"""Cookies that last for one chain of redirects. Some sites redirect until they get their cookie back."""

import urllib.request
from dataclasses import replace
from email.message import Message
from http.client import HTTPResponse
from http.cookiejar import CookieJar, DefaultCookiePolicy
from io import BytesIO
from typing import cast
from urllib.response import addinfourl

from towpath.net.messages import Request

# As in a browser, a cookie without a Domain is not sent to subdomains, and none can be set for co.uk.
_POLICY = DefaultCookiePolicy(strict_domain=True, strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)


def with_cookies(request: Request) -> Request:
    """Add a Cookie header with those of the request's cookies that belong to its URL."""
    if not request.cookies:
        return request
    jar = CookieJar(_POLICY)
    for url, set_cookie in request.cookies:
        headers = Message()
        headers["Set-Cookie"] = set_cookie
        with addinfourl(BytesIO(), headers, url) as response:
            jar.extract_cookies(cast(HTTPResponse, response), urllib.request.Request(url))
    outgoing = urllib.request.Request(request.url)
    jar.add_cookie_header(outgoing)
    cookie = outgoing.get_header("Cookie")
    return replace(request, headers={**request.headers, "Cookie": cookie}) if cookie else request
