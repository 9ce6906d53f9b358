# Imported from the server, whose annotations gave the effects. The access classes are model-labelled.
version: 1
catalog: fetch
kind: server
stateless: true
server:
  command: mcp-server-fetch
instructions_digest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
tools:
  fetch:
    access: agent
    effect: read
    urls: [url]
    arguments: [max_length, raw, start_index, url]
    marks: [read-only]
    size: 949
    digest: sha256:a9ca76a6b648ef2f2a2d96aebebb76c690e78349ed560fbd70d4db2b39f17cf3
