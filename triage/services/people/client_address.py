"""Find the address that a request came from, behind a proxy or not."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

Address = IPv4Address | IPv6Address


def client_address(request: HttpRequest) -> str:
    """Return the caller's IPv4 address, or its IPv6 /64 network, all of which one subscriber usually holds."""
    address = _parse(request.META.get("REMOTE_ADDR", ""))
    # Each proxy appends the address that called it. Whatever stands before those is the caller's own claim.
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    for entry in reversed(forwarded[-settings.MAX_PROXY_HOPS :]):
        caller = _parse(entry.strip())
        if not caller or not _is_proxy(address):
            break
        address = caller
    if isinstance(address, IPv6Address):
        return str(ip_network((address.packed, 64), strict=False))
    return str(address)


def _is_proxy(address: Address | None) -> bool:
    return address is not None and any(address in network for network in settings.TRUSTED_PROXIES)


def _parse(text: str) -> Address | None:
    """Return the address in the text, to which some proxies add a port, or None if there is none."""
    has_port = text.startswith("[") or text.count(":") == 1
    try:
        address = ip_address((urlsplit(f"//{text}").hostname or "") if has_port else text)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
