# MCP hosts, from their documentation.
#   config     the project file that `apply` merges into; `.toml` or JSON
#   servers    the key in it that holds the servers
#   also       other project files in which the host finds servers
#   skills     where the host looks for skills
#   entry      fixed keys of the server entry
#   variables  how a variable reaches the server: a list of names under `key`, or, with `as`, a mapping to
#              references. A host without it hands on its whole environment, or documents no way.
claude-code:
  config: .mcp.json
  servers: mcpServers
  skills: .claude/skills
  entry: {type: stdio}
codex:
  config: .codex/config.toml
  servers: mcp_servers
  skills: .agents/skills
  variables: {key: env_vars}
cursor:
  config: .cursor/mcp.json
  servers: mcpServers
  skills: .agents/skills
  variables: {key: env, as: "${env:NAME}"}
gemini:
  config: .gemini/settings.json
  servers: mcpServers
  skills: .agents/skills
  variables: {key: env, as: "${NAME}"}
copilot:
  config: .mcp.json
  servers: mcpServers
  also: [.github/mcp.json]
  skills: .agents/skills
  entry: {type: stdio, tools: ["*"]}
  variables: {key: env, as: "${NAME}"}
antigravity:
  config: .agents/mcp_config.json
  servers: mcpServers
  skills: .agents/skills
