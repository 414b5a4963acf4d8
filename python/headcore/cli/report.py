"""Write one self-contained HTML page about one run or several, and files for papers."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from headcore.report.page import DEFAULT_FOLDER, write_report


def _words(text: str) -> list[str]:
    return [word.strip().lower() for word in text.split(",")]


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("results", nargs="+", metavar="RESULTS", help="results folders, or official NoW .npy files")
    add("--out", metavar="DIR|PAGE.html", help=f"where to write (default: {DEFAULT_FOLDER})")
    add("--name", action="append", help="a method's name; give one for each of RESULTS, in order")
    add("--figures", type=_words, default=[], metavar="pdf,svg,png", help="also write the figures")
    add("--tables", type=_words, default=[], metavar="tex,md,csv", help="also write the tables")
    add("--decimals", type=int, metavar="N", help="of the scores in tables (default: 4)")
    add("--item", action="append", default=[], metavar="NAME", help="draw this too; repeatable")
    add("--ply", action="store_true", help="write each --item's meshes, coloured by error")
    add("--max-error", type=float, metavar="MM", help="where the colours end (default: to fit)")
    add("--no-page", action="store_true", help="write only the figures, tables or meshes")


def run(arguments: Namespace) -> int:
    results, names = arguments.results, arguments.name
    if names and not len(set(names)) == len(names) == len(results):
        raise ValueError(f"give a different --name for each of the {len(results)} results, or none")
    written = write_report(
        dict(zip(names, results, strict=True)) if names else results,
        arguments.out,
        figures=arguments.figures,
        tables=arguments.tables,
        items=arguments.item,
        ply=arguments.ply,
        page=not arguments.no_page,
        max_error=arguments.max_error,
        decimals=arguments.decimals,
        on_note=lambda text: print(text, file=sys.stderr),
    )
    print(*written, sep="\n")
    return 0
