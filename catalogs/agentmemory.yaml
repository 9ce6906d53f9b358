# agentmemory 0.9.29 (rohitg00/agentmemory, Apache-2.0): all 54 tools of the full server. Alone, the stdio
# server has the seven in `standalone`. Access classes and effects are model-labelled: a tool is `admin` if it
# deletes for everyone, discloses the whole store, leaves the machine, or can open its own approval gate.
version: 1
catalog: agentmemory
kind: server

server:
  command: npx
  # Both packages are pinned, because the first takes any 0.9 release of the second.
  args:
    - --yes
    - --ignore-scripts
    - --omit=optional
    - --package=@agentmemory/mcp@0.9.29
    - --package=@agentmemory/agentmemory@0.9.29
    - agentmemory-mcp
  env:
    # Two processes on one file erase each other's entries.
    STANDALONE_PERSIST_PATH: ${AMAC_STORE}
    AGENTMEMORY_URL: ${AGENTMEMORY_URL:-}
    AGENTMEMORY_SECRET: ${AGENTMEMORY_SECRET:-}

tools:
  memory_action_create: {access: agent, effect: write, summary: New work item, size: 766,
    arguments: [description, parentId, priority, project, requires, tags, title],
    digest: "sha256:03c4123c1f72461f84bf6990ed48633c16d48b08b8677baddc58844eb9013fd8"}
  memory_action_update: {access: agent, effect: write, summary: Edit a work item, size: 540,
    arguments: [actionId, priority, result, status],
    digest: "sha256:7eea82963521bfc487bc21a7f8942924bb39d9d122a4a10f45dfeabb7eac84d8"}
  memory_audit: {access: admin, effect: read, summary: Everyone's operations, size: 267,
    arguments: [limit, operation],
    digest: "sha256:acf7d29f920ac51077f4c59a7555a605d493872cd16961facd551a60f047fdcd"}
  memory_checkpoint: {access: admin, effect: write, summary: Open or resolve an approval gate, size: 724,
    arguments: [checkpointId, linkedActionIds, name, operation, status, type],
    digest: "sha256:511c64b5b9bd5b0d824a9de71e4a15f8076b2f65545fc1b7f4d3e747e154ff54"}
  memory_claude_bridge_sync: {access: admin, effect: destructive, summary: Exchange with a host's MEMORY.md, size: 297,
    arguments: [direction],
    digest: "sha256:fc2f0b71ad3a1d9f76c65d8ea7c08e8a5b6d8d89a82dd1eedbf2c25944cd051c"}
  memory_commit_lookup: {access: agent, effect: read, summary: The sessions behind a commit, size: 303,
    arguments: [sha],
    digest: "sha256:6e803ef81a4ff607ff64b812de627c34b5a2974782a5513566d39226b2504d3e"}
  memory_commits: {access: agent, effect: read, summary: Commits tied to sessions, size: 377,
    arguments: [branch, limit, repo],
    digest: "sha256:bb86679219a7030e302c367557afa29772a4e669d4d8ca280f767d85f7b358c8"}
  memory_compress_file: {access: admin, effect: destructive, summary: Shorten a Markdown file on the server's disk, size: 344,
    arguments: [filePath],
    digest: "sha256:382292a7330653b488047e0779a153baca30277beb1b0a6a031a97540bc5d398"}
  memory_consolidate: {access: admin, effect: write, summary: Reorganise the entire store, size: 274,
    arguments: [tier],
    digest: "sha256:882939f616f09fa60eecb1ad57ad7df0f80f5bf5b6e25f27c71d1a7b3c69e654"}
  memory_crystallize: {access: agent, effect: write, summary: Condense finished work, size: 487,
    arguments: [actionIds, project, sessionId],
    digest: "sha256:dcddc219f4b285401ef0e623930d18fc600cc929339d2ec1549e4810ef5e106d"}
  memory_diagnose: {access: agent, effect: read, summary: Health of the store, size: 353,
    arguments: [categories],
    digest: "sha256:6f5e132b98dbcfb29f539f11e5ebc896d8b776931f960d87b0eddc30ec11afae"}
  memory_export: {access: admin, effect: read, summary: Dump the entire store, size: 120,
    arguments: [],
    digest: "sha256:0b401471eee5a7e319e85d70808d2d52ac971249975ca7ccd74094a7772e9489"}
  memory_facet_query: {access: agent, effect: read, summary: Items with given tags, size: 480,
    arguments: [matchAll, matchAny, targetType],
    digest: "sha256:006504d2b46ba12547578f986b448c72362c49436088e6a4a37271126aab3d6b"}
  memory_facet_tag: {access: agent, effect: write, summary: Tag an item, size: 594,
    arguments: [dimension, targetId, targetType, value],
    digest: "sha256:ca48972e15eec3267f604d72c0a63d74613cab6a49d1675402f38e8c96ce0329"}
  memory_file_history: {access: agent, effect: read, summary: What was observed about some files, size: 303,
    arguments: [files, sessionId], paths: [],
    digest: "sha256:25f730b21c3369aedfbf346a29f0be96b2045994d79e42b6dc7c51ddf2a62f23"}
  memory_frontier: {access: agent, effect: read, summary: Work items that are free to start, size: 428,
    arguments: [agentId, limit, project],
    digest: "sha256:1d7fefc018919ba6a2a6630de39c22756e1ed8b9bd8c8c1f232920f2ee085c67"}
  memory_governance_delete: {access: admin, effect: destructive, summary: Erase any memory, size: 312,
    arguments: [memoryIds, reason],
    digest: "sha256:abf9164195b37a91cc742175cb0e659823b4395dca62e3802788c24f27bd4042"}
  memory_graph_query: {access: agent, effect: read, summary: Query the knowledge graph, size: 435,
    arguments: [maxDepth, nodeType, query, startNodeId],
    digest: "sha256:44168950b5f1f93645bf7f3440690b7ff8b1084a9ba0c410cb8e86830f5686ac"}
  memory_heal: {access: admin, effect: destructive, summary: Repair the store by deleting from it, size: 394,
    arguments: [categories, dryRun],
    digest: "sha256:eab0c73f17811e415e68939d80a44d97e844e25083b7d00c51e95233fd5c35e2"}
  memory_insight_list: {access: agent, effect: read, summary: Stored insights, size: 429,
    arguments: [limit, minConfidence, project],
    digest: "sha256:10bc1f999486531878b54aaf2d7bef53dd6c469d00039c126742bfac1bc2bb2b"}
  memory_lease: {access: agent, effect: write, summary: Lock or unlock a work item, size: 620,
    arguments: [actionId, agentId, operation, result, ttlMs],
    digest: "sha256:8968f4208c1ef8c0fdcb2d56bfb532bc2dd7ddf152384995ceb7d4217c07bf8d"}
  memory_lesson_delete: {access: admin, effect: destructive, summary: Withdraw a lesson for everyone, size: 317,
    arguments: [lessonId],
    digest: "sha256:fa2f99d4bc123399f28ce1a0bdc36c738427f858964f11ac635c6ccba8258561"}
  memory_lesson_recall: {access: agent, effect: read, summary: Find lessons, size: 532,
    arguments: [limit, minConfidence, project, query],
    digest: "sha256:a810829cb119979ca1942cd8de9e184b91e432cd5109d4719be340e11f95399b"}
  memory_lesson_save: {access: agent, effect: write, summary: Keep a lesson, size: 714,
    arguments: [confidence, content, context, project, tags],
    digest: "sha256:e127af20f53a2fd19975d188aacf53cad598240bb24b9c8019a8c09c11fc32a6"}
  memory_mesh_sync: {access: admin, effect: write, summary: Exchange memories with other instances, size: 335,
    arguments: [direction, peerId],
    digest: "sha256:f32076d93e63970058b15db64b12fc6e75ca314e17f784372ecf50e75bbc4ec8"}
  memory_next: {access: agent, effect: read, summary: The work item to take next, size: 330,
    arguments: [agentId, project],
    digest: "sha256:a124b1a23c77d607479781abada4e465b32dff1c22cf5076a8ea9c502cbdfb08"}
  memory_obsidian_export: {access: admin, effect: write, summary: Write the store to the server's disk, size: 443,
    arguments: [types, vaultDir],
    digest: "sha256:8335f2165fe2effad683fce7f816b96e789a6a348415f4e0137f8457c3e7e588"}
  memory_patterns: {access: agent, effect: read, summary: What recurs across sessions, size: 200,
    arguments: [project],
    digest: "sha256:4b5e5b22ff21dafff5b588f34da482184554e7ce5bbb104e1ff9e5cfbe9a4ba8"}
  memory_profile: {access: agent, effect: read, summary: Digest of a project, size: 301,
    arguments: [project, refresh],
    digest: "sha256:3d343dccae6f3e9bb4e0ae6c5ccb3cb481712c0cd3ced2d94862214050eb4d04"}
  memory_recall: {access: agent, effect: read, summary: Find saved memories, size: 653,
    arguments: [format, limit, query, token_budget],
    digest: "sha256:2aa72331353a52f77a97c528a297bb522c6a62b6c0ea207b9f5764cc5fb0d742"}
  memory_reflect: {access: agent, effect: write, summary: Derive and store insights, size: 408,
    arguments: [maxClusters, project],
    digest: "sha256:402ed3a784ed0e20c078290f623d6238d63b1d0b17337fc91fd8a416976d4a31"}
  memory_relations: {access: agent, effect: read, summary: How memories link up, size: 386,
    arguments: [maxHops, memoryId, minConfidence],
    digest: "sha256:d5cff031cba2313e3eaf5636a1f2a6726cb19840f4ffb78f8a2b6ac89e9a5f8c"}
  memory_routine_run: {access: agent, effect: write, summary: Work items from a template, size: 410,
    arguments: [initiatedBy, project, routineId],
    digest: "sha256:0c3a39f11b28757fc9fd9a57da441430fc2dc03571d49709c839b3a6044a7eda"}
  memory_save: {access: agent, effect: write, summary: Keep a memory, size: 1040,
    arguments: [agentId, concepts, content, files, project, type], paths: [],
    digest: "sha256:2b8c6c4c0675f647d03434e8c62c3876381814d1b29ef8ac2266ab082a5bd85c"}
  memory_sentinel_create: {access: agent, effect: write, summary: New watcher that frees work, size: 739,
    arguments: [config, expiresInMs, linkedActionIds, name, type],
    digest: "sha256:bb196005128ffccf90fe98a921a3195cbfad45822ad91df2a6276d4906b89fd9"}
  memory_sentinel_trigger: {access: admin, effect: write, summary: Set off a watcher and open its gate, size: 350,
    arguments: [result, sentinelId],
    digest: "sha256:c1ce42192bea53142ca311c57bf0680227012280e211b2ceb801c049cf1f0661"}
  memory_sessions: {access: agent, effect: read, summary: Recent sessions, size: 153,
    arguments: [],
    digest: "sha256:ec6756f4e0fcb788e9876f511e85bef6246b05f396b2cb2349b38cb6ffb28b41"}
  memory_signal_read: {access: agent, effect: write, summary: Collect an agent's messages, size: 468,
    arguments: [agentId, limit, threadId, unreadOnly],
    digest: "sha256:1141889b38e2173aed6a490aa94061065548a6849899f8e46774d9bb582fe52e"}
  memory_signal_send: {access: agent, effect: write, summary: Message an agent, size: 596,
    arguments: [content, from, replyTo, to, type],
    digest: "sha256:245e90282553b915730e2f379fdd5c5c925679746acf486bd177ae07e05dfacc"}
  memory_sketch_create: {access: agent, effect: write, summary: New temporary plan, size: 509,
    arguments: [description, expiresInMs, project, title],
    digest: "sha256:19f0d0256319cd9979af5fafa13f89ada8bcb2480fd976362026d4bc381c4c02"}
  memory_sketch_promote: {access: agent, effect: write, summary: Keep a temporary plan, size: 363,
    arguments: [project, sketchId],
    digest: "sha256:94da59328789d9a571b87fa08c5dc894e7b298976d6246d8eb4f3a759777f965"}
  memory_slot_append: {access: agent, effect: write, summary: Extend a slot, size: 377,
    arguments: [label, text],
    digest: "sha256:b0683c0eb73f7013cffabaf14fb617b2a44a713ba5894f950181753a923c12af"}
  memory_slot_create: {access: agent, effect: write, summary: New slot, size: 712,
    arguments: [content, description, label, pinned, scope, sizeLimit],
    digest: "sha256:c6e9f1708e725d9ff42377b9cdb1f409f9fe92eb74222eb7ffbff86e8eff4603"}
  memory_slot_delete: {access: admin, effect: destructive, summary: Erase a slot, size: 241,
    arguments: [label],
    digest: "sha256:9f86cdc1239383a1d7b108882d24990e2a1a915b385b01c476d3903647168ec6"}
  memory_slot_get: {access: agent, effect: read, summary: A slot's text, size: 226,
    arguments: [label],
    digest: "sha256:8451384764ee87daeb09d674392aa104c9829ada637996d6b3b1c0fe775d6c3c"}
  memory_slot_list: {access: agent, effect: read, summary: All slots, size: 235,
    arguments: [],
    digest: "sha256:770b414433dec47bd717039c56dfa6ce531bcddd64d657c1c071be860e308c42"}
  memory_slot_replace: {access: agent, effect: destructive, summary: Rewrite a slot, size: 305,
    arguments: [content, label],
    digest: "sha256:3a58422e42ac6eabeeb546bb8a3b9a4de03824ebf8895a824257cd027b789d6b"}
  memory_smart_search: {access: agent, effect: read, summary: Find memories by meaning and keyword, size: 384,
    arguments: [expandIds, limit, query],
    digest: "sha256:33ea93c29bf2a2b5aa4456513cb52ddb3c8fbc8ee66ddb43cbcc2fc9dc84d8b7"}
  memory_snapshot_create: {access: admin, effect: write, summary: Back the store up to git, size: 218,
    arguments: [message],
    digest: "sha256:1b7feb290dfedbb30aa273cc24b2c6d69a9f594e7df768ae30710089e80b9b96"}
  memory_team_feed: {access: agent, effect: read, summary: Items that the team shared, size: 202,
    arguments: [limit],
    digest: "sha256:a1a0944de83fa62582114d42a77e49e09e685796592c5008ee880ad852cfb910"}
  memory_team_share: {access: agent, effect: write, summary: Show an item to the team, size: 336,
    arguments: [itemId, itemType],
    digest: "sha256:9bb15d11f490d6895cc81f59665b1ad1919d5e69d685a59385db9554f3763ec0"}
  memory_timeline: {access: agent, effect: read, summary: Observations near a moment, size: 468,
    arguments: [after, anchor, before, project],
    digest: "sha256:7a650191b340993fc5e12687b4617ec68548868bd0d38ce9a00ddfd512d503a8"}
  memory_verify: {access: agent, effect: read, summary: Origin of a memory, size: 352,
    arguments: [id],
    digest: "sha256:42fb1ccb8610f8a0cffc66456cc03ad1a357466174f48876c01eb13b5d2f4326"}
  memory_vision_search: {access: agent, effect: read, summary: Find images, size: 730,
    arguments: [queryImageBase64, queryImageRef, queryText, sessionId, topK], paths: [queryImageRef],
    digest: "sha256:a95430336ae3cef7214e9513faecd04183cdade8155618290bf18a0d27fda056"}

sets:
  standalone:
    - memory_recall
    - memory_save
    - memory_sessions
    - memory_smart_search
    - memory_export
    - memory_audit
    - memory_governance_delete
  core:
    - memory_recall
    - memory_save
    - memory_sessions
    - memory_smart_search
    - memory_consolidate
    - memory_diagnose
    - memory_lesson_save
    - memory_reflect
  amm: [memory_recall, memory_save]
