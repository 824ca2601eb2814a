"""sira report"""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id or folder")
    parser.add_argument("--out", metavar="FILE", help="where to write it (default: report.html in the run's folder)")


def main(args: Namespace) -> int:
    from ..journal.report import report

    print(report(args.run).save(args.out))
    return 0
