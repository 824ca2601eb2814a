"""The functions that WebArena's task files call by name. A call is parsed, never executed."""

import json
import re
from typing import Any
from urllib.parse import quote

import httpx

from ....errors import SetupError
from ...suite import Page
from .tasks import account, address

_CALL = re.compile(r"func:(\w+)\((?:__page__,\s*)?(?:['\"](.*)['\"])?\)")
_MEMBER_ROLE = """(name => {
  const members = [...document.querySelectorAll("td[data-label='Account'] span.gl-avatar-labeled-sublabel")];
  const row = members.findIndex(member => member.outerText === "@" + name);
  return document.querySelectorAll("td.col-max-role span")[row]?.outerText ?? "";
})(%s)"""
_NEWEST_ORDER = {
    "searchCriteria[sortOrders][0][field]": "created_at",
    "searchCriteria[sortOrders][0][direction]": "DESC",
    "searchCriteria[pageSize]": "1",
}


def call_helper(call: str, page: Page, last_url: str) -> str:
    parsed = _CALL.fullmatch(call.strip())
    name, argument = parsed.groups("") if parsed else ("", "")
    match name:
        case "reddit_get_post_url":
            post = re.match(r"\w+://[^/]+/f/[^/?#]+/[^/?#]+", last_url)
            return f"{post[0]}/" if post else last_url
        case "gitlab_get_project_memeber_role":  # spelled as in the task files
            return str(page.evaluate(_MEMBER_ROLE % json.dumps(argument)))
        case "shopping_get_latest_order_url":
            order = int(_ask_shop("orders", _NEWEST_ORDER)["items"][0]["increment_id"])
            return f"{address('shopping')}/sales/order/view/order_id/{order}/"
        case "shopping_get_sku_latest_review_author":
            return "".join(review["nickname"] for review in _reviews(argument)[-1:])
        case "shopping_get_sku_latest_review_rating":
            return "".join(str(review["ratings"][0]["percent"]) for review in _reviews(argument)[-1:])
        case _:
            raise SetupError(f"The task file calls {call!r}, which is not one of WebArena's functions.")


def _reviews(sku: str) -> Any:
    return _ask_shop(f"products/{quote(sku)}/reviews", {})


def _ask_shop(path: str, query: dict[str, str]) -> Any:
    user, password = account("shopping_admin")
    with httpx.Client(base_url=f"{address('shopping')}/rest/", timeout=60) as shop:
        login = shop.post("default/V1/integration/admin/token", json={"username": user, "password": password})
        headers = {"Authorization": f"Bearer {login.raise_for_status().json()}"}
        return shop.get(f"V1/{path}", params=query, headers=headers).raise_for_status().json()
