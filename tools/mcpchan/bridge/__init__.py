"""MCP on stdio, forwarded to robots over HTTP.

`stdio` reads and writes the client's lines. A `channel` carries them to one robot and back unchanged,
whichever revision they are in. A `fleet` makes several channels look like one.
"""
