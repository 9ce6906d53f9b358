# Cerebro's 74 MCP tools (otixe/cerebro at 0f30f8c, MIT), read from its source, and the adapter's `whoami`.
# Effects are model-labelled. Sizes are computed from each description's length and parameters, as the
# adapter flattens them; that of `whoami` is from a real request.
# Nothing is pinned: `amac catalog import cerebro` pins your own server's definitions.
version: 1
catalog: cerebro
kind: server
prefix: cb_

# For runtime `mcp`. On Pi the adapter makes the connection.
server:
  url: ${CEREBRO_MCP_URL:-http://127.0.0.1:8766/mcp}
  headers:
    X-Merlin-Key: ${AMAC_AGENT_KEY}

tools:
  whoami: {access: agent, effect: read, summary: "The agent's identity, mode and profile", size: 369,
    arguments: [], client_side: true}
  agent_list: {access: leader, effect: read, summary: Who is on the team, size: 175, listed_size: 172,
    arguments: []}
  agent_liveness: {access: agent, effect: read, summary: When an agent was last active, size: 560, listed_size: 526,
    arguments: [agent, window_secs]}
  agent_provision: {access: leader, effect: write, summary: Create a team member and its key, size: 518, listed_size: 506,
    arguments: [name]}
  agent_revoke: {access: leader, effect: destructive, summary: Switch off a member's key, size: 414, listed_size: 399,
    arguments: [name]}
  approval_approve: {access: admin, effect: write, summary: Grant an approval, size: 295, listed_size: 232,
    arguments: [expected_hash, expected_version, id]}
  approval_finish: {access: agent, effect: write, summary: Close an approved request, size: 343, listed_size: 259,
    arguments: [evidence, expected_hash, expected_version, id]}
  approval_get: {access: agent, effect: read, summary: Read an approval request, size: 173, listed_size: 160,
    arguments: [id]}
  approval_mine: {access: agent, effect: read, summary: The agent's own approval requests, size: 347, listed_size: 290,
    arguments: [cursor, limit, status]}
  approval_record_effect: {access: agent, effect: write, summary: Log that the approved action happened, size: 397, listed_size: 297,
    arguments: [evidence, expected_hash, expected_version, id, occurred_at]}
  approval_request: {access: agent, effect: write, summary: Ask for a person's approval, size: 358, listed_size: 288,
    arguments: [description, request_id, scope, title]}
  approval_request_changes: {access: admin, effect: write, summary: Return an approval request, size: 339, listed_size: 266,
    arguments: [expected_hash, expected_version, id, reason]}
  approval_revoke: {access: admin, effect: destructive, summary: Take an approval back, size: 330, listed_size: 248,
    arguments: [expected_hash, expected_version, id, reason]}
  approval_supersede: {access: agent, effect: write, summary: Revise an approval request, size: 500, listed_size: 360,
    arguments: [description, expected_hash, expected_version, id, new_request_id, scope, title]}
  approval_withdraw: {access: agent, effect: write, summary: Drop an approval request, size: 286, listed_size: 224,
    arguments: [expected_hash, expected_version, id]}
  bus_ack: {access: admin, effect: write, summary: Confirm a message on the retired bus, size: 372, listed_size: 346,
    arguments: [message_id]}
  bus_group: {access: admin, effect: read, summary: Read agents' loose messages on the retired bus, size: 1474, listed_size: 1325,
    arguments: [include_content, limit, participants, project, q, since, until]}
  bus_inbox: {access: admin, effect: write, summary: Collect messages from the retired bus, size: 865, listed_size: 861,
    arguments: []}
  bus_publish: {access: admin, effect: write, summary: Post to the retired bus, size: 1211, listed_size: 1107,
    arguments: [content, conversation_id, performative, recipients, refs_task]}
  bus_thread: {access: admin, effect: read, summary: Read a conversation on the retired bus, size: 905, listed_size: 858,
    arguments: [conversation_id, include_content]}
  bus_threads: {access: admin, effect: read, summary: Browse conversations on the retired bus, size: 1258, listed_size: 1133,
    arguments: [agent, include_unthreaded, project, q, since, until]}
  cerebro_agent_registry: {access: agent, effect: read, summary: Models and tools that agents declare, size: 487, listed_size: 455,
    arguments: [action, name]}
  cerebro_graph_query: {access: agent, effect: read, summary: Links of a vault note, size: 604, listed_size: 575,
    arguments: [direction, node]}
  cerebro_semantic_graph_query: {access: agent, effect: read, summary: Vault notes that resemble one, size: 983, listed_size: 922,
    arguments: [direction, limit, min_score, source]}
  checkpoint_agent_latest: {access: agent, effect: read, summary: An agent's last recorded state, size: 488, listed_size: 462,
    arguments: [agent, session_ref]}
  checkpoint_agent_save: {access: agent, effect: write, summary: Record the agent's own state, size: 844, listed_size: 749,
    arguments: [kind, label, session_ref, state, step_index]}
  checkpoint_latest: {access: agent, effect: read, summary: The most advanced checkpoint of a task, size: 307, listed_size: 294,
    arguments: [task_id]}
  checkpoint_list: {access: agent, effect: read, summary: All recorded progress on a task, size: 309, listed_size: 294,
    arguments: [task_id]}
  checkpoint_save: {access: agent, effect: write, summary: Record progress on a task, size: 613, listed_size: 533,
    arguments: [label, state, step_index, task_id]}
  consolidation_analyze: {access: leader, effect: write, summary: Propose memories to merge or drop, size: 765, listed_size: 676,
    arguments: [decay_months, dup_threshold, max_chunks, persist, top_n]}
  consolidation_candidates: {access: agent, effect: read, summary: Memories proposed for merging or dropping, size: 555, listed_size: 505,
    arguments: [kind, limit, status]}
  correspondencia_ack: {access: agent, effect: write, summary: File several mails as done, size: 549, listed_size: 514,
    arguments: [codigos, raiz]}
  correspondencia_bandeja: {access: agent, effect: read, summary: Browse the agent's mailbox, size: 1264, listed_size: 1237,
    arguments: [archivo, incluir_contenido]}
  correspondencia_digest: {access: agent, effect: read, summary: Waiting mail by priority, size: 582, listed_size: 571,
    arguments: [buzon]}
  correspondencia_leer: {access: agent, effect: write, summary: Read a mail and mark it so, size: 1107, listed_size: 1098,
    arguments: [codigo]}
  correspondencia_ok: {access: agent, effect: write, summary: File a mail as done, size: 685, listed_size: 634,
    arguments: [codigo, reaccion_expresiva, retirar_reaccion]}
  correspondencia_publicar: {access: agent, effect: write, summary: Write mail, size: 1024, listed_size: 889,
    arguments: [asunto, contenido, destinatarios, prioridad, ref_vault, refs_task, tipo]}
  correspondencia_responder: {access: agent, effect: write, summary: Answer a mail, size: 1001, listed_size: 871,
    arguments: [codigo, contenido, motivo_revision, prioridad, ref_vault, refs_task, tipo]}
  correspondencia_resumen: {access: agent, effect: read, summary: How much mail is waiting, size: 824, listed_size: 834,
    arguments: []}
  leader_provision: {access: leader, effect: write, summary: Create another leader and its key, size: 776, listed_size: 744,
    arguments: [authorized_by, name]}
  memory_add: {access: agent, effect: write, summary: Remember something under the agent's own name, size: 771, listed_size: 668,
    arguments: [category, source_path, tags, text, title], paths: []}
  memory_search: {access: agent, effect: read, summary: Look up shared memories, size: 1577, listed_size: 1424,
    arguments: [category, hybrid, include_archived, include_superseded, min_score, owner, query, top_k]}
  memory_stats: {access: agent, effect: read, summary: Size of the memory store, size: 166, listed_size: 165,
    arguments: []}
  memory_supersede: {access: agent, effect: write, summary: Replace a memory with a newer one, size: 548, listed_size: 523,
    arguments: [new, old]}
  project_summary: {access: agent, effect: read, summary: Task totals for each project, size: 433, listed_size: 394,
    arguments: [organization, project]}
  retrieval_eval_run: {access: leader, effect: write, summary: Score the memory search, size: 576, listed_size: 543,
    arguments: [k, neg_threshold]}
  retrieval_eval_stats: {access: agent, effect: read, summary: Earlier scores of the memory search, size: 385, listed_size: 392,
    arguments: []}
  skill_add: {access: agent, effect: write, summary: Contribute a procedure to the skill library, size: 596, listed_size: 494,
    arguments: [content, description, name, tags, when_to_use]}
  skill_add_reference: {access: agent, effect: write, summary: Put an attachment on a skill, size: 976, listed_size: 907,
    arguments: [content, filename, skill, tags], paths: []}
  skill_get: {access: agent, effect: read, summary: Read a skill or an attachment, size: 1239, listed_size: 1202,
    arguments: [include_references, name]}
  skill_list: {access: agent, effect: read, summary: Browse the skill library, size: 1019, listed_size: 916,
    arguments: [detail, limit, offset, q, tag]}
  skill_mine: {access: leader, effect: write, summary: Propose skills from shared lessons, size: 921, listed_size: 821,
    arguments: [max_items, min_corroboration, persist, sim_threshold, window_days]}
  skill_proposals: {access: agent, effect: read, summary: Skills that were proposed, size: 686, listed_size: 627,
    arguments: [kind, limit, status]}
  skill_remove: {access: agent, effect: destructive, summary: Retire or erase a skill, size: 551, listed_size: 517,
    arguments: [hard, name]}
  skill_search: {access: agent, effect: read, summary: Look up skills for a job, size: 338, listed_size: 303,
    arguments: [task, top_k]}
  task_activity: {access: agent, effect: read, summary: What has happened to a task, size: 284, listed_size: 267,
    arguments: [task_id]}
  task_block: {access: agent, effect: write, summary: Say that a task is stuck, size: 377, listed_size: 336,
    arguments: [reason, task_id]}
  task_cancel: {access: agent, effect: destructive, summary: Call off a task, size: 261, listed_size: 242,
    arguments: [task_id]}
  task_claim: {access: agent, effect: write, summary: Start work on a task, size: 449, listed_size: 429,
    arguments: [task_id]}
  task_comment: {access: agent, effect: write, summary: Leave a note on a task, size: 314, listed_size: 280,
    arguments: [body, task_id]}
  task_create: {access: agent, effect: write, summary: Put a task on the board, size: 1225, listed_size: 1019,
    arguments: [assignee, description, due_date, organization, parent_id, priority, project, subagent, tags, title]}
  task_deps: {access: agent, effect: read, summary: Dependencies of a task in both directions, size: 364, listed_size: 343,
    arguments: [task_id]}
  task_get: {access: agent, effect: read, summary: Read a task and its subtasks, size: 205, listed_size: 183,
    arguments: [task_id]}
  task_handoff: {access: agent, effect: write, summary: Give a task to someone else, size: 485, listed_size: 426,
    arguments: [note, task_id, to_agent]}
  task_link: {access: agent, effect: write, summary: Add a dependency between tasks, size: 479, listed_size: 433,
    arguments: [depends_on_id, task_id]}
  task_list: {access: agent, effect: read, summary: Browse the board, size: 737, listed_size: 611,
    arguments: [assignee, include_done, limit, organization, project, status]}
  task_review: {access: agent, effect: write, summary: Approve or return delivered work, size: 469, listed_size: 410,
    arguments: [note, task_id, verdict]}
  task_submit: {access: agent, effect: write, summary: Deliver a task for review, size: 480, listed_size: 440,
    arguments: [note, task_id]}
  task_unblock: {access: agent, effect: write, summary: Resume a stuck task, size: 327, listed_size: 288,
    arguments: [note, task_id]}
  task_unlink: {access: agent, effect: write, summary: Remove a dependency between tasks, size: 309, listed_size: 265,
    arguments: [depends_on_id, task_id]}
  task_update: {access: agent, effect: write, reaches: [cb_task_review, cb_task_cancel], summary: Edit any field of a task, size: 1385, listed_size: 1158,
    arguments: [assignee, description, due_date, organization, parent_id, priority, project, status, subagent, task_id, title]}
  tasks_inbox: {access: agent, effect: read, summary: An agent's open tasks, size: 895, listed_size: 873,
    arguments: [agent]}
  tasks_ready: {access: agent, effect: read, summary: Tasks that nothing holds up, size: 503, listed_size: 460,
    arguments: [assignee, project]}
  vault_read: {access: agent, effect: read, summary: Open a vault note, size: 589, listed_size: 553,
    arguments: [include_metadata, path], paths: []}
  vault_write: {access: agent, effect: destructive, summary: Write a vault note over any that exists, size: 741, listed_size: 668,
    arguments: [content, if_match, include_metadata, path], paths: []}
