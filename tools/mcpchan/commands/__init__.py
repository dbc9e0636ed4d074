"""One module a subcommand. Each has `command`: a function, or a Typer app for a group."""
