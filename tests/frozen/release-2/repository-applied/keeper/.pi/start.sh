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
exec pi --approve --tools codemode,mcp__agentmemory__memory_recall,mcp__agentmemory__memory_save,mcp__none,read "$@"
