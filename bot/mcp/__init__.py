"""The skills as tools for an MCP client, on standard input and output."""
