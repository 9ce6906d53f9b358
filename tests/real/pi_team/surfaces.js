// Prints the surface that the stand-in adapter gives in Pi's own sessions, for each case.
// Usage: node surfaces.js PI_PACKAGE CASES.json
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { adapt } from "./adapter.js";

const sdk = await import(`${process.argv[2]}/dist/index.js`);
const NO_ARGUMENTS = { type: "object", properties: {} };
const OWN = { codemode: sdk.createCodemodeExtension, tool_search: sdk.createToolSearchExtension };
const BUILT_IN = ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"];

async function surface(cwd, given) {
  mkdirSync(`${cwd}/.pi`, { recursive: true });
  const files = { "herramientas.json": given.herramientas, "cerebro-surface.json": given.surface };
  for (const [name, text] of Object.entries(files)) {
    if (text !== null) writeFileSync(`${cwd}/.pi/${name}`, text);
  }
  const tool = (name) => ({ name, label: name, description: name, parameters: NO_ARGUMENTS });
  const serverTools = given.server_tools.map((name) => ({ ...tool(name), inputSchema: NO_ARGUMENTS }));
  const extensionFactories = given.host_tools
    .filter((name) => !BUILT_IN.includes(name))
    .map((name) => OWN[name]?.() ?? ((pi) => pi.registerTool({ ...tool(name), execute() {} })));
  extensionFactories.push((pi) => adapt(pi, cwd, serverTools));
  const resourceLoader = new sdk.DefaultResourceLoader({ cwd, agentDir: cwd, extensionFactories });
  await resourceLoader.reload();
  const { session } = await sdk.createAgentSession({
    cwd,
    resourceLoader,
    sessionManager: sdk.SessionManager.inMemory(),
    tools: given.allowlist ?? undefined,
    excludeTools: BUILT_IN.filter((name) => !given.host_tools.includes(name)),
  });
  await session.bindExtensions({});

  const direct = session.getActiveToolNames();
  const exposed = (how) => session.getAllTools().filter((each) => each.exposure === how);
  const optional = exposed("codemode").map(({ name }) => name);
  const activator = direct.includes("herramientas_activar") && session.getToolDefinition("herramientas_activar");
  for (const grupo of activator ? activator.description.match(/^[\w-]+(?=: )/gm) ?? [] : []) {
    await activator.execute("id", { grupo });
  }
  return {
    direct,
    codemode: optional.filter((name) => direct.includes("codemode") && !direct.includes(name)),
    activatable: session.getActiveToolNames().filter((name) => !direct.includes(name)),
    hidden: exposed("hidden").map(({ name }) => name),
  };
}

const found = {};
for (const { name, given } of JSON.parse(readFileSync(process.argv[3], "utf8"))) {
  found[name] = await surface(`${process.cwd()}/${name}`, given);
}
writeFileSync("surfaces.json", JSON.stringify(found));
