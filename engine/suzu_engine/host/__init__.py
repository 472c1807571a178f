"""What DSH and MCP clients see."""
