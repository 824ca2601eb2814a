"""The work to be done in Gitea."""

import re
from dataclasses import dataclass

from ...records import Records
from ..job import Job, Wanted, where


def _open_issues(seeded: Records, label: str, **fields: object) -> list[str]:
    issues = where(seeded, "issue", repository="billing", closed=False, **fields)
    return [name for name, issue in issues.items() if label in issue["labels"].split(", ")]


@dataclass
class NewIssue(Job):
    kind = "new-issue"
    title: str
    labels: tuple[str, str]
    milestone: str
    assignee: str

    @property
    def goal(self) -> str:
        return (
            f"In northwind/billing open an issue titled '{self.title}' with the labels {' and '.join(self.labels)}, "
            f"the milestone {self.milestone} and the assignee {self.assignee}."
        )

    def wanted(self, seeded: Records) -> Wanted:
        issue = {"repository": "billing", "title": self.title, "labels": ", ".join(sorted(self.labels))}
        untouched = {"body": "", "ref": "", "closed": False, "is_pull": False, "deadline_unix": 0}
        return Wanted(added={**issue, **untouched, "milestone": self.milestone, "assignees": self.assignee})


@dataclass
class EditSetting(Job):
    kind = "edit-file"
    section: str
    key: str
    value: int

    @property
    def goal(self) -> str:
        return (
            f"In the file config/settings.yaml of northwind/billing, set {self.key} under {self.section} "
            f"to {self.value}, and commit that to main."
        )

    def wanted(self, seeded: Records) -> Wanted:
        name = "file/billing/main/config/settings.yaml"
        setting = rf"(?ms)(^{self.section}:.*? {self.key}: )\d+"
        edited = re.sub(setting, rf"\g<1>{self.value}", str(seeded[name]["text"]), count=1)

        def is_edited(text: object) -> bool:
            return str(text).rstrip("\n") == edited.rstrip("\n")

        return Wanted(changed={name: {"text": is_edited}})


@dataclass
class Postpone(Job):
    kind = "bulk-milestone"
    label: str
    old: str
    new: str

    @property
    def goal(self) -> str:
        return (
            f"In northwind/billing, move every open issue with the label '{self.label}' "
            f"from the milestone {self.old} to {self.new}."
        )

    def wanted(self, seeded: Records) -> Wanted:
        issues = _open_issues(seeded, self.label, milestone=self.old)
        return Wanted(changed={name: {"milestone": self.new} for name in issues})


@dataclass
class CountIssues(Job):
    kind = "count-issues"
    label: str
    assignee: str

    @property
    def goal(self) -> str:
        return (
            f"How many open issues of northwind/billing have the label '{self.label}' and the assignee {self.assignee}?"
        )

    def wanted(self, seeded: Records) -> Wanted:
        return Wanted(figure=len(_open_issues(seeded, self.label, assignees=self.assignee)))


JOBS = (
    NewIssue("Refund rounding is off by a cent", ("bug", "payments"), "v2.4", "priya"),
    NewIssue("Explain the reduced VAT rates", ("docs", "tax"), "v3.0", "kenji"),
    EditSetting("payments", "timeout_seconds", 45),
    EditSetting("logging", "retention_days", 90),
    Postpone("docs", "v2.3", "v2.4"),
    Postpone("priority: low", "v2.4", "v3.0"),
    CountIssues("bug", "amara"),
    CountIssues("tax", "tomasz"),
)
