"""Runs as a process of its own: once its parent is done or dead, it ends an app's processes and removes its folder.

The parent writes a line for each process group that it starts (`+ID`) or has ended (`-ID`), and an empty one when done.
"""

import os
import select
import shutil
import signal
import sys
import time
from contextlib import suppress


def main(parent: int, folder: str) -> None:
    groups: set[int] = set()
    with open(0, "rb", buffering=0) as orders:
        # A forked child of the parent may hold the pipe open, so the pipe alone is not enough.
        while (waiting := select.select([orders], [], [], 0.5)[0]) or os.getppid() == parent:
            if waiting:
                if not (line := orders.readline().strip()):
                    break
                (groups.add if int(line) > 0 else groups.discard)(abs(int(line)))
    for group in groups:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    for _ in range(20):  # a dying process may still write
        shutil.rmtree(folder, ignore_errors=True)
        time.sleep(0.05)
        if not os.access(folder, os.F_OK):
            break


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
