"""What every request must pass: it is meant for this service, by its own page, and not too long."""

import asyncio
import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 10_000_000
_TOO_LONG = f"A request's body may have {MAX_BODY_BYTES:,} bytes. Send less at a time."
# Most clients cannot read an answer before they have sent all, so they get this long to finish.
_DRAIN_SECONDS = 2
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Hosts:
    """The names by which the service may be called.

    Another site can point a name of its own at this machine. It cannot do that with an address.
    """

    def __init__(self, names: Iterable[str], is_local: bool) -> None:
        own = [] if is_local else [socket.gethostname()]
        self._names = {_read_name(name) or name for name in ["localhost", *names, *own]}
        self._is_local = is_local

    def allows(self, host: str) -> bool:
        name = _read_name(host)
        try:
            return (
                name in self._names or ipaddress.ip_address(name).is_loopback or not self._is_local
            )
        except ValueError:
            return False


def _read_name(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


class Guard:
    def __init__(self, app: ASGIApp, hosts: Hosts) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        n_bytes = 0

        async def count() -> Message:
            nonlocal n_bytes
            message = await receive()
            n_bytes += len(message.get("body", b""))
            if n_bytes > MAX_BODY_BYTES:
                if message.get("more_body"):
                    await _drain(receive)
                raise HTTPException(413, _TOO_LONG)
            return message

        async def add_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        if refusal := self._refuse(scope, headers):
            status, reason = refusal
            if "expect" not in headers:
                await _drain(receive)
            await JSONResponse({"detail": reason}, status)(scope, receive, add_headers)
        else:
            await self._app(scope, count, add_headers)

    def _refuse(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "")
        if not self._hosts.allows(host):
            return 403, (
                f"This service does not answer to the name {host!r:.100}. If it should, start it "
                "with --allow-host."
            )
        origin, site = headers.get("origin"), headers.get("sec-fetch-site", "none")
        is_foreign = site not in ("none", "same-origin")
        is_foreign |= origin is not None and origin.partition("://")[2].lower() != host.lower()
        # Anybody may link to the page.
        if is_foreign and not (
            scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
        ):
            return 403, "Another site's page may not use this service."
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, _TOO_LONG
        return None


async def _drain(receive: Receive) -> None:
    try:
        async with asyncio.timeout(_DRAIN_SECONDS):
            while (await receive()).get("more_body"):
                pass
    except TimeoutError:
        pass
