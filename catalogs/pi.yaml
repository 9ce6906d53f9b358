# Pi's own tools, and those of the third-party extensions that the pi-oficinas launcher expects.
# Effects are model-labelled.
version: 1
catalog: pi
kind: host

tools:
  read: {access: agent, effect: read, summary: Read a file}
  grep: {access: agent, effect: read, summary: Search inside files}
  find: {access: agent, effect: read, summary: Search for files}
  ls: {access: agent, effect: read, summary: List a folder}
  edit: {access: agent, effect: write, summary: Change part of a file}
  write: {access: agent, effect: write, summary: Write a whole file}
  bash: {access: agent, effect: destructive, summary: Run a shell command}
  powershell: {access: agent, effect: destructive, reaches: [bash], summary: Run a PowerShell command}
  codemode: {access: agent, effect: read, summary: Run a script that calls on-demand tools}
  tool_search: {access: agent, effect: read, summary: Find on-demand tools and make them direct}

  # pi-background-tasks
  bg_run: {access: agent, effect: destructive, reaches: [bash], summary: Run a shell command in the background}
  bg_status: {access: agent, effect: read, summary: State of background commands}
  bg_logs: {access: agent, effect: read, summary: Output of a background command}
  bg_kill: {access: agent, effect: destructive, summary: Stop a background command}

  # pi-subagents. What `subagent` reaches depends on who holds it, so the proof adds those edges.
  subagent: {access: agent, effect: write, summary: Spawn a helper from a card}
  get_subagent_result: {access: agent, effect: read, summary: Collect a helper's answer}
  steer_subagent: {access: agent, effect: write, summary: Redirect a running helper}

  # pi-web-access
  web_search: {access: agent, effect: read, summary: Search the web}
  fetch_content: {access: agent, effect: read, summary: Download a page}
  get_search_content: {access: agent, effect: read, summary: Read a stored search result}
  source_check: {access: agent, effect: read, summary: Check a claim against sources}

  # SoL-Pi
  obs_recall: {access: agent, effect: read, summary: Bring back an earlier tool result}
  update_plan: {access: agent, effect: write, summary: Keep the session's plan}

sets:
  shell: [bash, bg_run, powershell]
  web: [web_search, fetch_content, get_search_content, source_check]
