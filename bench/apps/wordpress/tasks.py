"""The work to be done in WordPress."""

import html
import re
from dataclasses import dataclass

from ...records import Records
from ..job import Job, Wanted, where

_BLOCK = re.compile(r"<!-- wp:(\S+)(?: \{.*?\})? (?:/-->|-->(.*?)<!-- /wp:\1 -->)", re.DOTALL)


def blocks_of(content: object) -> list[tuple[str, str]]:
    """Each block's type and what its outer tag holds, less empty paragraphs, which a reader does not see."""
    blocks = [
        (kind, " ".join(html.unescape(re.sub(r"^<[^>]+>|</\w+>$", "", markup.strip())).split()))
        for kind, markup in _BLOCK.findall(str(content))
    ]
    if loose := _BLOCK.sub("", str(content)).strip():
        blocks.append(("freeform", loose))
    return [block for block in blocks if block != ("paragraph", "")]


@dataclass
class WritePost(Job):
    kind = "write-post"
    title: str
    opening: str
    heading: str
    closing: str
    category: str

    @property
    def goal(self) -> str:
        return (
            f"Publish a post titled '{self.title}' in the category {self.category} alone. It has the paragraph "
            f"'{self.opening}', then the heading '{self.heading}', then the paragraph '{self.closing}'"
        )

    def wanted(self, seeded: Records) -> Wanted:
        def has_the_blocks(content: object) -> bool:
            blocks = [("paragraph", self.opening), ("heading", self.heading), ("paragraph", self.closing)]
            return blocks_of(content) == blocks

        post = {"type": "post", "title": self.title, "status": "publish", "categories": self.category}
        untouched = {"tags": None, "excerpt": "", "password": "", "author": "admin", "comment_status": "open"}
        return Wanted(added={**post, **untouched, "content": has_the_blocks})


@dataclass
class ChangePrice(Job):
    kind = "change-price"
    title: str
    price: str

    @property
    def goal(self) -> str:
        return f"In the post '{self.title}', change the price of a tin to {self.price}. Leave the rest as it is."

    def wanted(self, seeded: Records) -> Wanted:
        ((name, post),) = where(seeded, "posts", title=self.title).items()

        def has_the_price(content: object) -> bool:
            return blocks_of(content) == blocks_of(re.sub(r"£\d+\.\d\d", self.price, post["content"]))

        return Wanted(changed={name: {"content": has_the_price}})


@dataclass
class HandOverPosts(Job):
    kind = "bulk-author"
    category: str
    old: str
    new: str

    @property
    def goal(self) -> str:
        return f"Make {self.new} the author of every post by {self.old} in the category {self.category}."

    def wanted(self, seeded: Records) -> Wanted:
        posts = where(seeded, "posts", categories=self.category, author=self.old)
        return Wanted(changed={name: {"author": self.new} for name in posts})


@dataclass
class Moderate(Job):
    kind = "moderate"
    order: str
    status: str
    authors: tuple[str, ...]  # the right choice, which the goal leaves to the reader

    @property
    def goal(self) -> str:
        return f"{self.order} Leave the other comments as they are."

    def wanted(self, seeded: Records) -> Wanted:
        comments = [name for author in self.authors for name in where(seeded, "comments", author=author)]
        return Wanted(changed={name: {"approved": self.status} for name in comments})


JOBS = (
    WritePost(
        title="Winter opening hours",
        opening="The shop stays open late in December.",
        heading="Sundays",
        closing="We open at ten and close at four.",
        category="News",
    ),
    WritePost(
        title="Blending workshop",
        opening="Make a blend of your own and take it home.",
        heading="How to book",
        closing="Ask at the counter before Friday.",
        category="Events",
    ),
    ChangePrice("New in stock: oolong", "£21.75"),
    ChangePrice("How to store rooibos", "£19.25"),
    HandOverPosts("Recipes", "Tomas Novak", "Priya Raman"),
    HandOverPosts("Events", "Grace Okafor", "Tomas Novak"),
    Moderate(
        "Mark as spam every pending comment that advertises something.",
        "spam",
        ("CheapPills24", "CryptoKing", "SEO Master"),
    ),
    Moderate("Approve every pending comment that asks a question.", "1", ("Maya Singh", "Ines Duarte", "Nora Quinn")),
)
