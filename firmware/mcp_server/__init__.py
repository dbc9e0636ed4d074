"""An MCP server over HTTP that fits a microcontroller. The same source runs on CPython."""

from mcp_server.params import Param, ToolError
from mcp_server.registry import Tool
from mcp_server.server import Server

__all__ = ("Param", "Server", "Tool", "ToolError")
