"""The built-in sets of tools, each with setup(server, robot)."""
