# A tool with no `access` is unreviewed, and nothing grants it. Review them with
#   amac catalog classify tracker SELECTOR... --access agent|leader|admin
# Effects were suggested by the server's own annotations: check them too.
version: 1
catalog: tracker
kind: server
server:
  url: http://127.0.0.1:41873/mcp
  auth: oauth
prefix: t_
instructions_digest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
tools:
  work:
    access: agent
    effect: write
    arguments: []
    size: 47
    digest: sha256:6fddfe95aae056ed8db15402eeb16feaa81eebcbd91c3c44a8a5bd9932a87d6a
