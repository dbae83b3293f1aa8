"""The addresses by which other devices may reach this computer. Nothing is sent to find them."""

import os
import re
import socket
from ipaddress import ip_address

import psutil

SWITCH = "NTK_GAME_CLASSROOM"
"""The environment variable that ``ntk-game app --classroom`` sets."""

_VIRTUAL = re.compile(
    r"docker|br-|bridge|veth|virbr|vbox|virtualbox|vmnet|vmware|u?tun|tap|wg|tailscale|zt|ppp",
    re.IGNORECASE,
)
"""How the interfaces of containers, virtual machines and VPNs are named."""


def is_classroom() -> bool:
    """Whether this server has rooms."""
    return bool(os.environ.get(SWITCH))


def is_this_computer(host: str) -> bool:
    """Whether a phone that opened this host would be asking itself."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] in ("localhost", "")
    return address.is_loopback or address.is_unspecified


def network_addresses() -> dict[str, str]:
    """IPv4 address → the name of its interface, with the likeliest to work first."""
    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = {
        each.address: name
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in working and each.family == socket.AF_INET and not is_this_computer(each.address)
    }

    def doubts(address: str) -> tuple[bool, bool]:
        return bool(_VIRTUAL.match(found[address])), ip_address(address).is_link_local

    return {address: found[address] for address in sorted(found, key=doubts)}
