# Imported from the server, whose annotations gave the effects. The access classes are model-labelled.
version: 1
catalog: files
kind: server
prefix: fs_
server:
  command: npx
  args:
    - -y
    - '@modelcontextprotocol/server-filesystem@2026.8.31'
    - .
instructions_digest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
tools:
  read_file:
    access: agent
    effect: read
    paths: [path]
    arguments: [head, path, tail]
    marks: [read-only]
    size: 459
    digest: sha256:85b34d15fe97ffc872399535b07e6a9737ef79376f6bdf73aca037e062bf3d9d
  read_text_file:
    access: agent
    effect: read
    paths: [path]
    arguments: [head, path, tail]
    marks: [read-only]
    size: 836
    digest: sha256:a907a878b1659a1d0b23f6aff28f354ce7265fc5bcdb80e46fc675e73b464acf
  read_media_file:
    access: agent
    effect: read
    paths: [path]
    arguments: [path]
    marks: [read-only]
    size: 421
    digest: sha256:9577705558f0fddbaceac42a8ca633eab5708dad3a71148872b980b3b04a89a3
  read_multiple_files:
    access: agent
    effect: read
    paths: [paths]
    arguments: [paths]
    marks: [read-only]
    size: 680
    digest: sha256:702c13ffb544a144c08456046a825f095af14d86253e3b175703f8f7ce35a268
  write_file:
    access: agent
    effect: destructive
    paths: [path]
    arguments: [content, path]
    size: 448
    digest: sha256:6d6a223b02932ce8f1b0bf147c7bde26dd750e394ce7359fada28d84ae7ad22e
  edit_file:
    access: agent
    effect: destructive
    paths: [path]
    arguments: [dryRun, edits, path]
    size: 726
    digest: sha256:8bcc0386928f2451c2f94870b90ba2684a2639f4361bdcc3dfa05ffff7bab37e
  create_directory:
    access: agent
    effect: write
    paths: [path]
    arguments: [path]
    size: 498
    digest: sha256:5aba8f7ea86c29a7d91695db29f178f88a40baa2c0e821ba5c6741300bbd3ab3
  list_directory:
    access: agent
    effect: read
    paths: [path]
    arguments: [path]
    marks: [read-only]
    size: 495
    digest: sha256:eea65d6b763205ac4f8fefd64df128a100ca085e67ee9f17735092c9ed0a0b47
  list_directory_with_sizes:
    access: agent
    effect: read
    paths: [path]
    arguments: [path, sortBy]
    marks: [read-only]
    size: 632
    digest: sha256:778e5f8d26f3fed1de036ce811d84defa8c343d33a11d17395e0219a0de898b6
  directory_tree:
    access: agent
    effect: read
    paths: [path]
    arguments: [excludePatterns, path]
    marks: [read-only]
    size: 620
    digest: sha256:155003180aba215ba0a45494e02e06ddd2fe55793314fc56cf8356f0bd5716ea
  move_file:
    access: agent
    effect: destructive
    paths: [destination, source]
    arguments: [destination, source]
    size: 556
    digest: sha256:84d1753d894925c8b7240967e6da5352610dd510808c524f915e1dc9dc24d300
  search_files:
    access: agent
    effect: read
    paths: [path]
    arguments: [excludePatterns, path, pattern]
    marks: [read-only]
    size: 720
    digest: sha256:bf42b817410f76ffd2c3a482482e0187592c9df6cf6140cb6c72fcd6ecb4b2fc
  get_file_info:
    access: agent
    effect: read
    paths: [path]
    arguments: [path]
    marks: [read-only]
    size: 481
    digest: sha256:8689f8780910b9894360b37529b319dcdaed9f47066325cae314bb55f2056ff5
  list_allowed_directories:
    access: agent
    effect: read
    arguments: []
    marks: [read-only]
    size: 400
    digest: sha256:55b8d570824969f0d0f8496e0be8cdb24d9c706558d5f0e2f9912bc3478574cf
