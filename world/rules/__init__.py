"""What a site or world is known to refuse."""

from .learning import RULEBOOKS, Rules, scope_of

__all__ = ["RULEBOOKS", "Rules", "scope_of"]
