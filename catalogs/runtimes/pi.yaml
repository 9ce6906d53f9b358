# Lists that are fixed in Pi 1.4 to 1.11.
built_in: [read, bash, powershell, edit, write, grep, find, ls]
active_by_default: [read, bash, edit, write]
codemode: codemode
search: tool_search
spawn: subagent

# Native MCP tools get past `--tools` unless one entry has this prefix.
mcp_prefix: mcp__
mcp_stopper: mcp__none

# Skills enter the prompt only while one of these is active.
skill_readers: [read, bash]

# With any of these an agent can change its own files, or call the server with its key.
escapes: [bash, edit, write]

# The parts of a request, in characters of OpenAI's chat format. `_1_9` holds from that version on.
tool_wrapper: 31                    # around each tool's name, description and parameters
codemode_declaration: 167           # codemode's name and parameters
codemode_prompt_lines: 187          # its line among the tools, and its guideline
codemode_in_read: 123               # what it adds to the description of `read`
cerebro_group_line: 101             # the optional tools' group, in the activator's description
docs_path: 80                       # in its description; this is a team's pinned Pi under /srv/team
codemode_description_1_4: 1293
codemode_description_1_9: 1105
codemode_per_direct_tool_1_4: 48    # a sentence in each direct tool's description, plus its name
names_line_1_9: 24                  # before the names of the optional tools that are not listed
call_tool_declaration: 220          # amac's `call_tool`, before the names of the optional tools

# The default `codemode.inlineBudget`, in tokens.
inline_budget_1_4: 3000
inline_budget_1_9: 0
