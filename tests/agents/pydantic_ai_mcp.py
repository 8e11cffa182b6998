"""Stock pydantic-ai with a browser's MCP server. Usage: pydantic_ai_mcp.py MODEL URL SERVER..."""

import sys

from fastmcp.client.transports import StdioTransport
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

model, url, server, *arguments = sys.argv[1:]
browser = MCPToolset(StdioTransport(server, arguments), init_timeout=60)
agent = Agent(model, toolsets=[browser])
print(agent.run_sync(f"Open {url} and do what the page says.").output)
