"""What code can tell is wrong with a held write. Each check objects only on evidence."""

from .foretold import is_as_foretold, unlike_what_was_foretold
from .scene import Scene
from .unforetold import lost_entry, unlike_the_task

__all__ = ["Scene", "is_as_foretold", "lost_entry", "unlike_the_task", "unlike_what_was_foretold"]
