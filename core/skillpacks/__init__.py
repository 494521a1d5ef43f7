"""Skillpacks: their formats, discovery, requirements, argument templates and installed versions."""

from core.skillpacks._arguments import (
    has_placeholder,
    parse_override,
    split_arguments,
    split_spans,
    substitute_arguments,
)
from core.skillpacks._discovery import Root, default_roots
from core.skillpacks._load import load_skill
from core.skillpacks._loader import SkillLoader
from core.skillpacks._scaffold import scaffold
from core.skillpacks._skillpack import Skillpack, SkillpackValidationError, canonical_name
from core.skillpacks._store import SkillStore

__all__ = [
    "Root",
    "SkillLoader",
    "SkillStore",
    "Skillpack",
    "SkillpackValidationError",
    "canonical_name",
    "default_roots",
    "has_placeholder",
    "load_skill",
    "parse_override",
    "scaffold",
    "split_arguments",
    "split_spans",
    "substitute_arguments",
]
