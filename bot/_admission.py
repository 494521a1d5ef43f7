"""Who the settings and the stored rules let in, in words, and whether that can be what was meant."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from adapters.kit import Declaration
from bot._declarations import DECLARATIONS
from bot._settings import Settings
from bot._sources import PLATFORMS, PREFIX
from core.chat import Adapter, Check

_IDS_SHOWN = 12


def misspelt_platforms(settings: Settings, adapters: Sequence[Adapter]) -> list[str]:
    """`slak:U024` narrows nothing, so all of Slack would still be admitted."""
    in_use = [adapter.platform for adapter in adapters]
    restricted = [entry for entries in settings.restrict.values() for entry in entries]
    faults = []
    for name, entries in (("ALLOW", settings.allow), ("ADMINS", settings.admins), ("RESTRICT", restricted)):
        for platform in dict.fromkeys(entry.partition(":")[0] for entry in entries):
            if platform not in (*in_use, *PLATFORMS) and (
                near := get_close_matches(platform, in_use, 1, 0.7)
            ):
                faults.append(f"{PREFIX}{name}: there is no platform “{platform}”. Did you mean {near[0]}?")
    return faults


def admission_checks(
    settings: Settings, adapters: Sequence[Adapter], rules: Mapping[str, bool]
) -> list[Check]:
    faults = [Check("Access", False, fault) for fault in misspelt_platforms(settings, adapters)]
    return [*faults, *(_admitted(settings, adapter, rules) for adapter in adapters)]


def _admitted(settings: Settings, adapter: Adapter, stored: Mapping[str, bool]) -> Check:
    platform, rules = adapter.platform, dict.fromkeys(settings.allow, True) | dict(stored)
    declaration = _declaration_of(adapter)
    name = f"{declaration.title} allow list"
    admins = _ids(platform, settings.admins)
    allowed = _ids(platform, [entry for entry, admitted in rules.items() if admitted])
    denied = _ids(platform, [entry for entry, admitted in rules.items() if not admitted])
    lists = {"Admins": admins, "Allowed": allowed, "Denied": [each for each in denied if each not in admins]}
    listed = "".join(f" {title}: {_shown(ids)}." for title, ids in lists.items() if ids)
    if adapter.capabilities.trusted:
        return Check(
            name, True, f"whoever can reach it is admitted, as its adapter vouches for them.{listed}"
        )
    if adapter.capabilities.knows_members and not _ids(platform, settings.allow):
        who = "every member of the workspace is admitted, guests included; outsiders only if listed."
        return Check(
            name, True, who + listed, f"To admit only some, list them in {PREFIX}ALLOW as {platform}:ID."
        )
    hint = f" ({declaration.id_hint})" if declaration.id_hint else ""
    fix = (
        f"Set {PREFIX}ADMINS={platform}:ID, with your id{hint}. List other people or chats in {PREFIX}ALLOW."
    )
    if not (admins or allowed):
        return Check(name, False, f"it is empty, so everyone on {declaration.title} is refused", fix)
    shapes = f"{declaration.user_id}|{declaration.chat_id}"
    if names := [each for each in (*admins, *allowed) if not re.fullmatch(shapes, each)]:
        return Check(name, False, f"only ids can be listed, so {', '.join(names)} matches nobody", fix)
    in_chats = (
        "every member of a listed chat, guests included"
        if adapter.capabilities.knows_members
        else "everyone in a listed chat"
    )
    return Check(
        name, True, f"{len({*admins, *allowed})} admitted: only those listed, and {in_chats}.{listed}"
    )


def _declaration_of(adapter: Adapter) -> Declaration:
    """A function's entry point need not bear its platform's name."""
    undeclared = Declaration(adapter.platform, adapter.platform.capitalize(), lambda _: adapter)
    return next((each for each in DECLARATIONS if each.platform == adapter.platform), undeclared)


def _ids(platform: str, entries: Collection[str]) -> list[str]:
    return sorted(entry.partition(":")[2] for entry in entries if entry.startswith(f"{platform}:"))


def _shown(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _IDS_SHOWN} more" if len(ids) > _IDS_SHOWN else ""
    return ", ".join(ids[:_IDS_SHOWN]) + more
