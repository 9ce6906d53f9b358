# The built-in profiles and roles. No release widens a role here, so every grant is an exact name.
version: 1

profiles:
  subagente: {cap: 8, privileged: false}
  lider: {cap: 14, privileged: true}

roles:
  subagente:
    description: Reads files, and works on tasks, mail and memory
    profile: subagente
    allow:
      - read
      - codemode
      - cb_whoami
      - cb_correspondencia_resumen
      - cb_task_get
      - cb_task_comment
      - cb_task_submit
      - cb_vault_read
      - cb_memory_add
      - cb_memory_search
      - cb_task_activity
      - cb_tasks_inbox
      - cb_task_claim
      - cb_task_block
      - cb_correspondencia_leer
      - cb_correspondencia_ok

  lider:
    description: Also creates, assigns and reviews tasks
    extends: subagente
    profile: lider
    allow:
      - cb_task_create
      - cb_task_update
      - cb_task_review
      - vm_turno
      - oficina_asignar
      - oficina_responder
      - oficina_estado

  mini:
    description: A helper that only reads
    profile: subagente
    allow: [read, cb_whoami, cb_vault_read, cb_task_get]

  amm:
    description: What the AMM skills need; mix it in with `extends`
    allow: [memory_recall, memory_save]
