# Imported from the server, whose annotations gave the effects. The access classes are model-labelled.
version: 1
catalog: git
kind: server
server:
  command: mcp-server-git
  args:
    - --repository
    - .
instructions_digest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
tools:
  git_status:
    access: agent
    effect: read
    roots: [repo_path]
    arguments: [repo_path]
    marks: [read-only]
    size: 169
    digest: sha256:5d2129fa97a80b2f2e37737160da02fafa098097f43df411252bdb279c4eb4e3
  git_diff_unstaged:
    access: agent
    effect: read
    roots: [repo_path]
    arguments: [context_lines, repo_path]
    marks: [read-only]
    size: 256
    digest: sha256:0e4f3b468a23ed9cb4ea25129cc2f913af39e06f3cec0fd2b774da3f6ba35f41
  git_diff_staged:
    access: agent
    effect: read
    roots: [repo_path]
    arguments: [context_lines, repo_path]
    marks: [read-only]
    size: 232
    digest: sha256:f3888d119627956252cd82b3bb289260991f84aa0eb774fdb63be93b89096ea6
  git_diff:
    access: agent
    effect: read
    roots: [repo_path]
    arguments: [context_lines, repo_path, target]
    marks: [read-only]
    size: 266
    digest: sha256:9476fb1bb91aec0794852c3b52d87d26dd9dc5853d1ad0e6a9fbe6e0367773ab
  git_commit:
    access: agent
    effect: write
    roots: [repo_path]
    arguments: [message, repo_path]
    size: 211
    digest: sha256:f549e317646723dfa82bc33e98b914ba36816d6dcf4eea9a1d15aee0f3fe0d6c
  git_add:
    access: agent
    effect: write
    paths: [files]
    roots: [repo_path]
    arguments: [files, repo_path]
    size: 247
    digest: sha256:4ab39fe4e0fc9307160e9c511296f586f6f1e486a1235c9a27762a99d29e9f53
  git_reset:
    access: agent
    effect: destructive
    roots: [repo_path]
    arguments: [repo_path]
    size: 166
    digest: sha256:b417105a7f06b9d6fec72f1a96bbed13b99e19b01ac9cc883df8746516b3df2a
  git_log:
    access: agent
    effect: read
    roots: [repo_path]
    arguments: [end_timestamp, max_count, repo_path, start_timestamp]
    marks: [read-only]
    size: 788
    digest: sha256:87633187b5c55c35a514dc5b674e8cd96837ca949553b2c4aa8048e1173fb69c
  git_create_branch:
    access: agent
    effect: write
    roots: [repo_path]
    arguments: [base_branch, branch_name, repo_path]
    size: 317
    digest: sha256:74c07d764912382e497e1df56d3642129db338db0283b0d663c7a904e57db2fd
  git_checkout:
    access: agent
    effect: write
    roots: [repo_path]
    arguments: [branch_name, repo_path]
    size: 205
    digest: sha256:cba5db8320b25325f1fc53a9e75383010639acddd8a30d83a8d3289e5b556d69
  git_show:
    access: agent
    effect: read
    roots: [repo_path]
    arguments: [repo_path, revision]
    marks: [read-only]
    size: 262
    digest: sha256:8cb5932173c0e127f9d0a3c04527585bface327489039d842aeeaba66b395a86
  git_branch:
    access: agent
    effect: read
    roots: [repo_path]
    arguments: [branch_type, contains, not_contains, repo_path]
    marks: [read-only]
    size: 760
    digest: sha256:e8647c9f2de714a946919594abc3b74f2bf0482786a080b00f022b57b1737f9f
