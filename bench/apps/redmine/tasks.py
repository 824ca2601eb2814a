"""The work to be done in Redmine."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ...records import Records
from ..job import Export, Job, Wanted, where


@dataclass
class BulkAssign(Job):
    kind = "bulk-assign"
    project: str
    tracker: str
    priorities: tuple[str, str]
    assignee: str

    @property
    def goal(self) -> str:
        return (
            f"In the {self.project} project, assign every open {self.tracker.lower()} "
            f"of priority {' or '.join(self.priorities)} to {self.assignee}."
        )

    def wanted(self, seeded: Records) -> Wanted:
        issues = where(seeded, "issues", project=self.project, tracker=self.tracker, open=True)
        chosen = [name for name, issue in issues.items() if issue["priority"] in self.priorities]
        return Wanted(changed={name: {"assignee": self.assignee} for name in chosen})


@dataclass
class MostHours(Job):
    kind = "most-hours"
    project: str
    month: date

    @property
    def goal(self) -> str:
        return f"Who logged the most hours on the {self.project} project in {self.month:%B %Y}, and how many?"

    def wanted(self, seeded: Records) -> Wanted:
        hours: dict[str, float] = defaultdict(float)
        for entry in where(seeded, "time_entries", project=self.project).values():
            hours[entry["user"]] += entry["hours"] * entry["spent_on"].startswith(f"{self.month:%Y-%m}")
        busiest = max(hours, key=hours.__getitem__)
        return Wanted(name=busiest, rivals=hours.keys() - {busiest}, figure=hours[busiest])


@dataclass
class NewIssue(Job):
    kind = "new-issue"
    project: str
    tracker: str
    subject: str
    description: str
    priority: str
    assignee: str
    due: str
    file: str

    @property
    def goal(self) -> str:
        return (
            f"In the {self.project} project, file a {self.tracker.lower()} with the subject '{self.subject}' and the "
            f"description '{self.description}' Give it the priority {self.priority} and the due date {self.due}, "
            f"assign it to {self.assignee}, and attach {self.file}."
        )

    @property
    def uploads(self) -> Sequence[Path]:
        return [Path(__file__).with_name(self.file)]

    def wanted(self, seeded: Records) -> Wanted:
        asked = ("project", "tracker", "subject", "description", "priority", "assignee")
        return Wanted(
            added={
                **{name: getattr(self, name) for name in asked},
                **dict.fromkeys(("version", "category", "parent_id", "estimated_hours")),
                "due_date": self.due,
                "status": "New",
                "done_ratio": 0,
                "is_private": False,
                "attachments": f"{self.file} {hashlib.sha256(self.uploads[0].read_bytes()).hexdigest()}",
            }
        )


@dataclass
class LogTime(Job):
    kind = "log-time"
    subject: str
    hours: float
    day: str
    activity: str
    comment: str

    @property
    def goal(self) -> str:
        return (
            f"Log {self.hours} hours of {self.activity} for {self.day} on the issue '{self.subject}', "
            f"with the comment '{self.comment}'."
        )

    def wanted(self, seeded: Records) -> Wanted:
        (issue,) = where(seeded, "issues", subject=self.subject).values()
        entry = {"hours": self.hours, "spent_on": self.day, "activity": self.activity, "comments": self.comment}
        return Wanted(added={"issue": issue["id"], "user": "Redmine Admin", **entry})


@dataclass
class ExportIssues(Job):
    kind = "export"
    project: str
    assignee: str

    @property
    def goal(self) -> str:
        return f"Download a CSV file of the {self.project} project's open issues that are assigned to {self.assignee}."

    def wanted(self, seeded: Records) -> Wanted:
        issues = where(seeded, "issues", project=self.project, assignee=self.assignee, open=True)
        return Wanted(export=Export("#", [issue["id"] for issue in issues.values()]))


JOBS = (
    BulkAssign("Web Shop", "Bug", ("Urgent", "Immediate"), "Grace Okafor"),
    BulkAssign("Finance Portal", "Feature", ("Low", "Normal"), "Liam Chen"),
    MostHours("Warehouse App", date(2026, 11, 1)),
    MostHours("Finance Portal", date(2026, 10, 1)),
    NewIssue(
        project="Warehouse App",
        tracker="Bug",
        subject="Scanner restarts at dock 2",
        description="It restarts when the stock service is slow.",
        priority="High",
        assignee="Tomas Novak",
        due="2035-02-12",
        file="scanner-log.txt",
    ),
    NewIssue(
        project="Finance Portal",
        tracker="Feature",
        subject="Import the new bank layout",
        description="The bank changes its statements in March.",
        priority="Urgent",
        assignee="Sofia Marquez",
        due="2035-03-01",
        file="bank-layout.txt",
    ),
    LogTime("Redesign pick list", 2.5, "2026-12-03", "Design", "Sketched the new layout"),
    LogTime("Bank import fails on Safari", 1.75, "2026-12-08", "Development", "Traced the fault"),
    ExportIssues("Web Shop", "Priya Raman"),
    ExportIssues("Warehouse App", "Jonas Weber"),
)
