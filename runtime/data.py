"""Carries out the actions on rows and files."""

from ..actions import OPEN_FILE, SQL
from ..state import ActionResult, Command
from ..tables.room import TableError
from ..tables.sql import SECONDS, run_query
from .opening_files import open_file
from .run import Run
from .tables import result_with, tables_of


def perform(command: Command, run: Run) -> ActionResult:
    try:
        match command.name:
            case SQL.name:
                seconds = min(SECONDS, run.accounts.seconds_left() or SECONDS)
                query = str(command.args["query"])
                return result_with([run_query(query, tables_of(run), run.parts.vault.redact, seconds)], run)
            case OPEN_FILE.name:
                return open_file(command.args["name"], run)
            case _:
                return ActionResult.failure(f"{command.name} cannot be done here")
    except TableError as error:
        return ActionResult.failure(run.parts.vault.redact(str(error)))
