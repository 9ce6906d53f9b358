// A host on the TypeScript SDK: `node sdk_client.cjs ERA COMMAND...`. It prints what it saw.
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

async function main(era, command, ...args) {
  const mode = era === "modern" ? { pin: "2026-07-28" } : "legacy";
  const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
  const client = new Client({ name: "test", version: "1" }, options);
  client.setRequestHandler("elicitation/create", ({ params }) => ({
    action: "accept",
    content: { name: params.message === "Server `s` asks: Who?" ? "Ada" : "nobody" },
  }));
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  const call = async (name, given) => (await client.callTool({ name, arguments: given })).content[0].text;
  const seen = {
    version: client.getNegotiatedProtocolVersion(),
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    found: await call("find_tools", { query: "" }),
    echo: await call("call_tool", { name: "s_echo", arguments: { word: "é" } }),
    ask: await call("call_tool", { name: "s_ask" }),
  };
  await client.close();
  console.log(JSON.stringify(seen));
}

main(...process.argv.slice(2));
