roles:
  coder:
    direct: [n_read_note]
    allow: [n_write_note, n_publish]
    deny: [host/web]
    ask: [n_publish, host/shell]
  reviewer:
    direct: [n_read_note]
    allow: [n_list_notes]
    deny: [host/shell, host/read, host/write, host/web]
    skills: [triage]
    limits:
      - {tools: n_read_note, arguments: path, under: docs, not_under: docs/private}
      - {tools: n_list_notes, arguments: limit, at_most: 20}
  researcher:
    allow: [n_clip, n_read_note]
    deny: [host/shell, host/write]
    limits:
      - {tools: n_clip, arguments: url, hosts: [docs.example.com]}
