"""These have moved to `formats.config`."""

from ..formats.config import parse_config, parse_strictly, section_of
from ..model.setting import canonical

__all__ = ["canonical", "parse_config", "parse_strictly", "section_of"]
