#!/bin/sh
# Written by `amac apply`. Pi does not remember its allowlist, so always start it from here.
# In a folder that it does not trust, Pi skips the servers, skills and settings, and says nothing.
for argument in "$@"; do
  case "$argument" in
    --tools | --tools=* | -t) echo "the policy sets --tools" >&2; exit 2 ;;
    --no-approve | --no-approve=* | -na) echo "the policy needs this folder trusted" >&2; exit 2 ;;
  esac
done
cd "$(dirname "$0")/.." || exit 1
exec pi --approve --tools cb_agent_liveness,cb_approval_finish,cb_approval_get,cb_approval_mine,cb_approval_record_effect,cb_approval_request,cb_approval_supersede,cb_approval_withdraw,cb_cerebro_agent_registry,cb_cerebro_graph_query,cb_cerebro_semantic_graph_query,cb_checkpoint_agent_latest,cb_checkpoint_agent_save,cb_checkpoint_latest,cb_checkpoint_list,cb_checkpoint_save,cb_consolidation_candidates,cb_correspondencia_ack,cb_correspondencia_bandeja,cb_correspondencia_digest,cb_correspondencia_leer,cb_correspondencia_ok,cb_correspondencia_publicar,cb_correspondencia_responder,cb_correspondencia_resumen,cb_memory_add,cb_memory_search,cb_memory_stats,cb_memory_supersede,cb_project_summary,cb_retrieval_eval_stats,cb_skill_add,cb_skill_add_reference,cb_skill_get,cb_skill_list,cb_skill_proposals,cb_skill_remove,cb_skill_search,cb_task_activity,cb_task_block,cb_task_cancel,cb_task_claim,cb_task_comment,cb_task_create,cb_task_deps,cb_task_get,cb_task_handoff,cb_task_link,cb_task_list,cb_task_review,cb_task_submit,cb_task_unblock,cb_task_unlink,cb_task_update,cb_tasks_inbox,cb_tasks_ready,cb_vault_read,cb_vault_write,cb_whoami,codemode,herramientas_activar,mcp__none,oficina_asignar,oficina_estado,oficina_responder,read,vm_turno "$@"
