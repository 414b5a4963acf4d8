"""The `headcore` command: argument parsing and printing only.

Each command is a module here with ``add_arguments(parser)`` and ``run(arguments) -> exit status``.
Only the chosen one is imported.
"""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from headcore._core import simd_target
from headcore._version import __version__

COMMANDS = {
    "demo": "score generated heads, with nothing to download",
    "now": "the NoW benchmark",
    "dad": "the DAD-3DHeads benchmark",
    "fg2018": "the FG2018 (Stirling) benchmark",
    "scans": "any set of scans and predicted meshes",
    "pose": "head pose",
    "landmarks": "2D and 3D landmarks",
    "sequences": "4D sequences with one topology",
    "lift": "carry 2D landmarks from a texture image onto its mesh",
    "landmark-model": "fit a PCA model of landmark shapes",
    "denoise": "denoise landmarks with such a model",
    "report": "an HTML report, figures and tables from results",
    "compare": "the paired difference between two results, with a confidence interval",
}

COULD_NOT_START, INTERRUPTED = 2, 130


def _with_either_dash(parser: argparse.ArgumentParser, words: Sequence[str]) -> list[str]:
    """Let flags be typed with hyphens or underscores, as the official tools differ in this."""
    known = {flag.replace("_", "-"): flag for flag in parser._option_string_actions}
    typed = (word.partition("=") for word in words)
    return [known.get(flag.replace("_", "-"), flag) + sign + value for flag, sign, value in typed]


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="headcore",
        description="Score 3D head reconstructions, head pose and facial landmarks.",
    )
    parser.add_argument(
        "--version", action="version", version=f"headcore {__version__} ({simd_target()})"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    name = parser.parse_args(words[:1]).command

    module = import_module(f"headcore.cli.{name.replace('-', '_')}")
    command = argparse.ArgumentParser(prog=f"headcore {name}", description=module.__doc__)
    module.add_arguments(command)
    status: int = module.run(command.parse_intermixed_args(_with_either_dash(command, words[1:])))
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal lacks is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        return _run(words)
    except (ValueError, OSError) as error:
        print(f"headcore: {error}", file=sys.stderr)
        return COULD_NOT_START
    except KeyboardInterrupt:
        resumable = words[:1] in (["now"], ["dad"], ["fg2018"], ["scans"])
        hint = "; a run with a results folder goes on with --resume" * resumable
        print(f"headcore: interrupted{hint}", file=sys.stderr)
        return INTERRUPTED
