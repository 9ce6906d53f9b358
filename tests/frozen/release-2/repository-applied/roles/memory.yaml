roles:
  planner:
    extends: amm
    allow: [t_work]
    deny: [host/shell, host/web]
    skills: [amm]
  keeper:
    extends: amm
    allow: [read, codemode]
    skills: [amm]
    listing_tokens: 0
