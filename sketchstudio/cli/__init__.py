"""The command-line interface. Commands import their dependencies lazily, to keep `--help` fast."""

import atexit
import gc
import glob
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from sketchstudio.cli.cases import cases
from sketchstudio.cli.convert import align, convert, methods
from sketchstudio.cli.evaluate import evaluate
from sketchstudio.cli.galleries import galleries
from sketchstudio.cli.lineup import lineup
from sketchstudio.cli.models import models
from sketchstudio.cli.open_window import open_window
from sketchstudio.cli.poster import poster, render
from sketchstudio.cli.report import report
from sketchstudio.cli.search import search
from sketchstudio.cli.sets import sets
from sketchstudio.errors import SketchStudioError
from sketchstudio.version import VERSION

GC_THRESHOLD = 100_000  # allocations between collections
ROOT_OPTIONS = ("-h", "--help", "--version")


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Expand `~`, `*` and `?`, which Windows shells do not expand. Brackets stay literal."""
    expanded = []
    for argument in map(os.path.expanduser, arguments):
        expanded += sorted(glob.glob(argument.replace("[", "[[]"))) or [argument]  # noqa: PTH207
    return expanded


class _RootGroup(click.Group):
    """The root command. It defaults to `open`, and reports errors without a traceback."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Garbage collection of the imported modules' objects takes a fifth of a short run.
        gc.set_threshold(GC_THRESHOLD)
        atexit.register(gc.freeze)
        for stream in (sys.stdout, sys.stderr):  # Windows code pages cannot encode all names
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        return super().__call__(*args, **kwargs, windows_expand_args=False)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if sys.platform == "win32":
            args = expand_wildcards(args)
        first_argument = args[0] if args else "-"
        # A bare word that is not a file is a mistyped command, for which click suggests matches.
        is_bare_word = first_argument.isalpha() and not Path(first_argument).exists()
        if first_argument not in (*self.commands, *ROOT_OPTIONS) and not is_bare_word:
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from sketchstudio.imaging.io.limits import raise_pillow_limits

        raise_pillow_limits()
        try:
            return super().invoke(ctx)
        except SketchStudioError as error:
            raise click.ClickException(str(error)) from error
        except click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError:
            raise
        except Exception as error:
            from sketchstudio.utils.error_log import log_unexpected_error

            raise click.ClickException(log_unexpected_error(error)) from error


@click.group(cls=_RootGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="SketchStudio")
def main() -> None:
    """Turn face photos into sketches and sketches into photos, and search a gallery by sketch.

    Without a command, `sketchstudio [FILE] [--set SET]...` opens the window.
    """


for command in (
    open_window,
    convert,
    align,
    search,
    galleries,
    report,
    lineup,
    cases,
    poster,
    render,
    evaluate,
    methods,
    sets,
    models,
):
    main.add_command(command)
