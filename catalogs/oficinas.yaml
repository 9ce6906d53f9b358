# Tools that the otixe/pi-oficinas packages register. Some call Cerebro's REST API themselves, whatever the
# `cb_*` allowlist says: that is what `reaches` records. Effects are model-labelled.
version: 1
catalog: oficinas
kind: host

tools:
  herramientas_activar: {access: agent, effect: read, summary: Switch on a group of tools}
  vm_turno: {access: agent, effect: write, summary: Take a turn on the shared machine}
  oficina_preguntar:
    {access: agent, effect: write, reaches: [cb_task_comment, cb_task_block], summary: Ask the leader about a task}
  oficina_asignar: {access: agent, effect: write, summary: Give work to an office}
  oficina_responder: {access: agent, effect: write, summary: Answer an office's question}
  oficina_estado: {access: agent, effect: read, summary: What each office is doing}
  plan_mode: {access: agent, effect: write, summary: Enter or leave planning}
  plan_check: {access: agent, effect: read, summary: Whether a plan was approved}
  plan_submit:
    access: agent
    effect: write
    reaches: [cb_task_create, cb_task_claim, cb_task_update, cb_task_submit]
    summary: Send a plan for review as a task
