"""Where skills are looked for. Apart from the wiring, so that listing them imports little."""

from bot._settings import Settings
from core.skillpacks import SkillLoader, default_roots


def make_loader(settings: Settings) -> SkillLoader:
    roots = default_roots(settings.home, [*settings.skill_paths, *settings.skillbox_skill_paths])
    return SkillLoader(roots, settings.variables, frozenset() if settings.browser else frozenset({"browser"}))
