"""sira mcp"""

from argparse import ArgumentParser, Namespace

from .options import add_model_flags, add_task_flags, job_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--trust-client",
        action="store_true",
        help="take a client's word that its user approved, if it cannot show the user a question from sira",
    )
    parser.add_argument(
        "--wait",
        type=float,
        metavar="SECONDS",
        help="answer `running` after this long and let the run go on, for a client that cancels long calls",
    )
    add_task_flags(parser)
    add_model_flags(parser)


def main(args: Namespace) -> int:
    from ..models.choice import EMBEDDED, EMBEDDED_NOTICE, default_model
    from ..runner.mcp_server import build_server
    from .live import say

    job = job_from(args, "")
    job = job.model_copy(update={"model": job.model or default_model(job.base_url)})
    server = build_server(job, trust_client=args.trust_client, wait=args.wait)
    if args.model is None and job.model == EMBEDDED:
        say(EMBEDDED_NOTICE, "yellow")
    server.run("stdio")
    return 0
