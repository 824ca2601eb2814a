"""The help desk's made-up records."""

Row = dict[str, object]

_CUSTOMERS = [
    ("Alder Bakery", "Lisbon", "Starter", "555-0111", "2031-02-14"),
    ("Birch Dental", "Leeds", "Team", "555-0112", "2031-05-03"),
    ("Cedar Logistics", "Gdansk", "Enterprise", "555-0113", "2031-09-21"),
    ("Elm Street Books", "Ghent", "Starter", "555-0114", "2031-01-30"),
    ("Hazel Robotics", "Turin", "Enterprise", "555-0115", "2031-11-08"),
    ("Juniper Travel", "Porto", "Team", "555-0116", "2031-07-17"),
    ("Larch Brewery", "Brno", "Starter", "555-0117", "2031-03-26"),
    ("Maple Clinic", "Lyon", "Team", "555-0118", "2031-12-01"),
]
_SUBJECTS = [
    "Cannot reset password",
    "Invoice shows the wrong address",
    "Export to CSV is empty",
    "Mobile app logs me out",
    "Request for a second admin seat",
    "Webhook retries never stop",
    "Charged twice in March",
    "Calendar sync is one hour off",
    "Logo upload fails",
    "Search ignores accents",
    "Need a copy of the contract",
    "Dashboard loads slowly",
    "Two-factor codes arrive late",
    "Printer labels are cut off",
    "Cannot remove a former employee",
    "Weekly report did not arrive",
    "Currency symbol is wrong",
    "API key was exposed",
    "Duplicate contacts after import",
    "Dark theme hides buttons",
    "Attachment limit is too low",
    "Single sign-on loops forever",
    "Refund for unused seats",
    "Map shows the old warehouse",
]
TEAMS = ["Billing", "Platform", "Onboarding", "Security"]
_ARTICLES = [
    ("Getting a refund", "Refunds go back to the original card and take 9 business days to arrive."),
    ("Importing contacts", "A contact file may hold at most 25,000 rows. Larger files must be split."),
    ("Keeping deleted data", "Deleted projects stay in the bin for 45 days, after which they cannot be restored."),
    ("Attachments", "One attachment may be as large as 35 MB. Programs are refused."),
    ("Support hours", "The desk answers from 08:00 to 18:00 on working days."),
]


def seeded_tables() -> dict[str, dict[str, Row]]:
    customers: list[Row] = [
        dict(zip(("name", "city", "plan", "phone", "renewal"), row, strict=True)) for row in _CUSTOMERS
    ]
    tickets: list[Row] = [
        {
            "subject": subject,
            "customer": _CUSTOMERS[number * 3 % 8][0],
            "status": ("Open", "Pending", "Open", "Closed", "Open")[number % 5],
            "priority": ("Normal", "Low", "High")[number % 3],
            "team": TEAMS[number * 7 // 3 % 4],
            "reference": f"RF-{4000 + number * 137}",
            "note": "",
        }
        for number, subject in enumerate(_SUBJECTS)
    ]
    articles: list[Row] = [{"title": title, "body": body} for title, body in _ARTICLES]
    settings: list[Row] = [{"name": "Acorn Support", "timezone": "UTC", "digest": False, "alerts": True}]
    tables = {"tickets": tickets, "customers": customers, "articles": articles, "settings": settings}
    return {name: {str(key): row for key, row in enumerate(rows, start=1)} for name, rows in tables.items()}
