"""The process that parses one file. It takes a job as JSON and prints one answer."""

import base64
import json
import sys
from pathlib import Path
from typing import Any

from ..tables.room import Room, TableError
from .content import FileError
from .kinds import content_of


def main() -> None:
    job = json.loads(sys.argv[1])
    try:
        answer = _answer(Path(job["path"]), job)
    except (FileError, TableError) as error:
        answer = {"error": str(error)}
    except OSError as error:
        answer = {"error": f"it cannot be read ({error.strerror})."}
    sys.stdout.write(json.dumps(answer, default=vars))


def _answer(path: Path, job: dict[str, Any]) -> dict[str, Any]:
    if "pages" in job:
        from .pdf import pictures_of

        return {"pictures": [base64.b64encode(picture).decode() for picture in pictures_of(path, job["pages"])]}
    return vars(content_of(path, Room(*job["room"])))


if __name__ == "__main__":
    main()
