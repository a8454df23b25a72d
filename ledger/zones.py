"""The time zones that a firm, a report or a schedule may be given."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from ledger.problems import Invalid


@cache
def zone_names() -> tuple[str, ...]:
    # `localtime` is whatever this machine is set to, and so differs between machines.
    return tuple(sorted(available_timezones() - {"localtime", "Factory"} | {"UTC"}))


def zone_named(name: str, param: str = "zone") -> ZoneInfo:
    # Listing the zones reads every one's file, which a command can often do without.
    if name != "UTC" and name not in zone_names():
        raise Invalid(f"The time zone {name[:64]!a} is not one such as Europe/London.", param=param)
    return ZoneInfo(name)
