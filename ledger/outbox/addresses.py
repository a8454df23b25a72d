"""Which addresses a webhook may reach. Pure functions: nothing here touches the network."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

from ledger.problems import Invalid

Networks = Sequence[IPv4Network | IPv6Network]

MAX_URL = 2000
NOT_PUBLIC = (
    "The address is not a public one. The operator can allow its network in AARAMSE_WEBHOOK_PRIVATE_NETWORKS."
)
NOT_ENCRYPTED = "Use https. Plain http is only for a private network that the operator has allowed."

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# `is_global` has differed on these between versions of Python. The last is Azure's host, in public space.
_SPECIAL: Networks = [
    *map(IPv6Network, ("2001::/23", "2002::/16", "3fff::/20")),
    *map(IPv4Network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")),
]


def objection(address: str, scheme: str, allowed: Networks) -> str:
    """Why a message may not go to this IP address, or nothing if it may."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip)
    if any(ip in network for network in allowed):
        return ""
    if not _is_public(ip):
        return NOT_PUBLIC
    return "" if scheme == "https" else NOT_ENCRYPTED


def _is_public(ip: IPv4Address | IPv6Address) -> bool:
    if isinstance(ip, IPv6Address) and ip not in _GLOBAL_UNICAST:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _SPECIAL)


def checked_url(url: str, allowed: Networks) -> str:
    """What can be told without a look-up. A name's addresses are checked at each attempt."""
    url = url.strip()
    if not url or len(url) > MAX_URL:
        raise Invalid(f"Give the endpoint's address, in at most {MAX_URL:,} characters.", param="url")
    if not (url.isascii() and url.isprintable()) or " " in url:
        raise Invalid("The address has a space or a character that must be encoded.", param="url")
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        if parts.scheme not in ("http", "https") or not host.encode("idna") or parts.port == 0:
            raise ValueError
    except ValueError:
        raise Invalid(
            "The address must be https://, then a host, and any port and path.", param="url"
        ) from None
    if parts.username is not None or "#" in url:
        raise Invalid("The address may hold no user name, password or # part.", param="url")
    try:
        refusal = objection(host, parts.scheme, allowed)
    except ValueError:
        refusal = NOT_ENCRYPTED if parts.scheme == "http" and not allowed else ""
    if refusal:
        raise Invalid(refusal, param="url")
    return url
