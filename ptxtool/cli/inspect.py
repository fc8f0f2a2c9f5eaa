"""Show the architectures, debug level and kernels of an object, archive, PTX, cubin, fatbin or
host program. Given two builds, show what changed."""

import json
import sys
from pathlib import Path

from ptxtool.cli.options import Parser, positive
from ptxtool.insight.changes import changes
from ptxtool.insight.report import Inspector
from ptxtool.insight.text import change_lines, report_lines
from ptxtool.workers.pool import Workers


def main(argv: list[str]) -> int:
    parser = Parser("inspect", __doc__, "%(prog)s FILE [OTHER] [options]")
    add = parser.add_argument
    add("file", metavar="FILE", type=Path)
    add("other", metavar="OTHER", type=Path, nargs="?", help="a later build to compare it with")
    add("--json", action="store_true", help="print JSON in place of a table")
    add("--threads", metavar="N", type=positive, help="occupancy's block size; default: the best")
    parser.add_toolkit_options()
    args = parser.parse_intermixed_args(argv)
    with Workers(None) as workers:
        inspector = Inspector(workers, args.cuda_path, args.threads)
        document = inspector.report(args.file)
        lines = report_lines(document)
        if args.other:
            before, after = document, inspector.report(args.other)
            document = {"before": before, "after": after, "changes": changes(before, after)}
            lines = change_lines(before, after, document["changes"])
    text = json.dumps(document, indent=2) if args.json else "\n".join(lines)
    sys.stdout.buffer.write(f"{text}\n".encode(errors="surrogateescape"))
    return 0
