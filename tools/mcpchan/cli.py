"""The entry point. It imports only the subcommand that was asked for, so that each starts quickly."""

import importlib
import io
import pkgutil
import sys

import typer

from mcpchan import commands
from mcpchan.errors import UserError


def make_app(names: list[str]) -> typer.Typer:
    # Typer's own tracebacks print local variables, and those hold tokens and passwords.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Make an ESP32 desk robot an MCP server.")(lambda: None)
    for name in names:
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe may have no Japanese
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    asked = [name for name in sys.argv[1:2] if name in names]
    try:
        make_app(asked or names)(prog_name="mcpchan")
    except UserError as error:
        print(f"mcpchan: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
