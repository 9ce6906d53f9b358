# A tool with no `access` is unreviewed, and nothing grants it. Review them with
#   amac catalog classify notes SELECTOR... --access agent|leader|admin
# Effects were suggested by the server's own annotations: check them too.
version: 1
catalog: notes
kind: server
prefix: n_
server:
  command: notes-server
instructions_digest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
tools:
  read_note:
    access: agent
    effect: read
    summary: Reads a note
    arguments: [path]
    marks: [read-only]
    size: 122
    digest: sha256:bd4f1ef4c483d84d11e0acc5061e0c1eb7aeb1dd8c037c8560f9b7697fcd21e2
  list_notes:
    access: agent
    effect: read
    summary: Lists the newest notes
    arguments: [limit]
    marks: [read-only]
    size: 135
    digest: sha256:d6642330ea41c6fe7598fb25aad0a2de171079299441198c0365835d90a4dd61
  write_note:
    access: agent
    effect: write
    summary: Writes a note
    arguments: [path, text]
    size: 149
    digest: sha256:ccde7c6300af9297b0e9204abec3e49e7b984a8dd29fa2cb06253adf441375e8
  clip:
    access: agent
    effect: read
    summary: Quotes a web page
    arguments: [url]
    marks: [read-only]
    size: 121
    digest: sha256:56c398e02e6f013befd8b533c13c2e8793bf7da3368f32b674ff2ae56fee0701
  publish:
    access: agent
    effect: write
    summary: Publishes the notes
    arguments: [channel]
    size: 130
    digest: sha256:473e76ac1a4e1faeb7e49fd9a1e2ba22bf9d29a86ea35d2c4fa71cc3c0618cd9
