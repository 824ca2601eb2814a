"""A chat model that gives yes-or-no verdicts on answers that code cannot grade."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import StrictUndefined, Template

from ..errors import UnusableReply

PROMPTS = Path(__file__).parent / "prompts"
_ATTEMPTS = 5


@dataclass(frozen=True)
class Judge:
    complete: Callable[[str], str]

    def ask(self, prompt: str, names: Sequence[str], **material: object) -> tuple[dict[str, bool], str]:
        """The verdict under each name, and the judge's reasoning."""
        template = Template((PROMPTS / f"{prompt}.txt").read_text(encoding="utf-8"), undefined=StrictUndefined)
        form = "".join(f"<{name}>yes or no</{name}>" for name in names)
        request = f"{template.render(material)}\n\nReason briefly, then end with: {form}"
        for _ in range(_ATTEMPTS):
            reply = self.complete(request)
            found = {name: re.findall(rf"<{name}>\W*(yes|no)\W*</{name}>", reply, re.IGNORECASE) for name in names}
            if all(found.values()):
                return {name: words[-1].lower() == "yes" for name, words in found.items()}, reply.strip()
        raise UnusableReply(f"The judge gave no verdict in {_ATTEMPTS} replies.")
