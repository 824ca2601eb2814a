"""Northwind's people, repositories and issues, made through Gitea's own API."""

import base64
import random
from collections.abc import Callable
from typing import Any

import httpx

_PEOPLE = {"tomasz": "Tomasz Nowak", "priya": "Priya Raman", "kenji": "Kenji Sato", "amara": "Amara Obi"}
_REPOSITORIES = {
    "billing": "Invoices and payments service",
    "storefront": "Web shop front end",
    "handbook": "How we work",
}
_LABELS = {
    "bug": "#ee0701",
    "enhancement": "#84b6eb",
    "docs": "#0e8a16",
    "priority: high": "#b60205",
    "priority: low": "#c2e0c6",
    "payments": "#5319e7",
    "tax": "#fbca04",
    "wontfix": "#ffffff",
}
_TOPICS = (
    *("Invoice PDF", "Refund flow", "VAT report", "Card retry", "Dunning email", "Credit note", "Currency rounding"),
    *("Webhook handler", "Payout export", "Coupon code", "Ledger sync", "SEPA mandate"),
)
_COMPLAINTS = (
    *("fails for zero totals", "is slow with 1,000 lines", "needs an audit log", "shows the wrong date"),
    *("should support CHF", "times out at month end", "lacks documentation", "drops trailing cents"),
    *("ignores the locale", "duplicates on retry"),
)
_SETTINGS = """\
# Billing service settings
server:
  host: 0.0.0.0
  port: 8080
  workers: 4

payments:
  provider: acmepay
  timeout_seconds: 30
  max_retries: 3
  currencies:
    - EUR
    - GBP

tax_rates:
{rates}
logging:
  level: info
  retention_days: 14
"""
_INVOICE = '''\
def total(lines, vat=0.2):
    """Sum an invoice."""
    net = 0
    for line in lines:
        net += line["qty"] * line["price"]
    return round(net * (1 + vat), 2)
'''
_BILLING = "/repos/northwind/billing"


def seed_gitea(origin: str, username: str, password: str) -> None:
    with httpx.Client(base_url=f"{origin}/api/v1", trust_env=False, timeout=120) as api:

        def post(path: str, **fields: object) -> Any:
            return api.post(path, json=fields).raise_for_status().json()

        # A token, as checking the password would take most of each request's time.
        wanted = {"name": "seed", "scopes": ["all"]}
        token = api.post(f"/users/{username}/tokens", json=wanted, auth=(username, password)).raise_for_status().json()
        api.headers["Authorization"] = f"token {token['sha1']}"

        for login, name in _PEOPLE.items():
            email = f"{login}@example.test"
            post("/admin/users", username=login, full_name=name, email=email, password=token["sha1"])
        post("/orgs", username="northwind", full_name="Northwind Traders")
        for name, description in _REPOSITORIES.items():
            post("/orgs/northwind/repos", name=name, description=description, auto_init=True, default_branch="main")
            for login in _PEOPLE:
                access = {"permission": "write"}
                api.put(f"/repos/northwind/{name}/collaborators/{login}", json=access).raise_for_status()
        dice = random.Random(7)
        _add_files(post, dice)
        _add_issues(post, dice)
        post(f"{_BILLING}/releases", tag_name="v2.2.0", name="v2.2.0", body="SEPA support.")


def _add_files(post: Callable[..., Any], dice: random.Random) -> None:
    rates = "".join(
        f"  region_{number:02}:\n    standard: {dice.randint(5, 25)}\n    reduced: {dice.randint(0, 5)}\n"
        for number in range(1, 31)
    )
    for path, text in {"config/settings.yaml": _SETTINGS.format(rates=rates), "src/invoice.py": _INVOICE}.items():
        post(f"{_BILLING}/contents/{path}", content=base64.b64encode(text.encode()).decode(), message=f"Add {path}")


def _add_issues(post: Callable[..., Any], dice: random.Random) -> None:
    labels = [post(f"{_BILLING}/labels", name=name, color=colour)["id"] for name, colour in _LABELS.items()]
    milestones = [post(f"{_BILLING}/milestones", title=title)["id"] for title in ("v2.3", "v2.4", "v3.0")]
    titles = [f"{topic} {complaint}" for topic in _TOPICS for complaint in _COMPLAINTS]
    dice.shuffle(titles)
    for index, title in enumerate(titles):
        post(
            f"{_BILLING}/issues",
            title=title,
            body=f"Reported by customer {dice.randint(1000, 9999)}.",
            labels=dice.sample(labels[:-1], dice.randint(1, 2)),
            assignees=dice.sample(list(_PEOPLE), dice.randint(0, 1)),
            milestone=dice.choice([*milestones, 0]),
            closed=index % 10 == 9,
        )
