// A stand-in for the AMA adapter, which is not on npm. test_pi_adapter.py holds it to the real
// one's recorded answers. Its texts are filler, of about the real ones' length.
import { readFileSync } from "node:fs";

const cb = (names) => names.split(" ").map((name) => `cb_${name}`);
const EVERYONES = cb(
  "whoami correspondencia_resumen task_get task_comment task_submit vault_read memory_add memory_search",
);
const LEADERS = cb(
  "task_activity correspondencia_leer task_create correspondencia_ok task_update task_review",
);
const CORE = { subagente: EVERYONES, lider: [...EVERYONES, ...LEADERS] };
const HIDDEN = cb(
  "agent_list agent_provision agent_revoke leader_provision consolidation_analyze " +
    "retrieval_eval_run skill_mine approval_approve approval_request_changes approval_revoke",
);
const ACTIVATOR = "herramientas_activar";

const filler = (length) => "word ".repeat(length).slice(0, length);
const text = (value) => ({ content: [{ type: "text", text: value }], details: {} });
const hasOnly = (object, keys) => Object.keys(object).every((key) => keys.includes(key));
const areNames = (list) => list.length > 0 && list.every((name) => /^[a-z][a-z0-9_]*$/.test(name));

function readValid(path, isValid) {
  try {
    const value = JSON.parse(readFileSync(path, "utf8"));
    return isValid(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const isCatalog = (file) =>
  hasOnly(file, ["base", "grupos"]) &&
  (file.base === "*" || areNames(file.base)) &&
  Object.values(file.grupos).every((group) => group.linea.trim() && areNames(group.tools));

const isFlag = (file) =>
  hasOnly(file, ["mode", "perfil"]) &&
  ["ama", "code"].includes(file.mode) &&
  (file.perfil === undefined || file.perfil in CORE);

function exposure(name, profile) {
  if (!profile || CORE[profile].includes(name)) return "direct";
  return profile === "subagente" && HIDDEN.includes(name) ? "hidden" : "codemode";
}

// The base and the groups as the adapter corrects them, with only the tools that can be used.
function lists(tools, catalog, profile) {
  const usable = tools.filter((tool) => tool.exposure !== "hidden").map((tool) => tool.name);
  let groups = Object.entries(catalog.grupos).map(([name, group]) => ({ name, ...group }));
  let base = catalog.base;
  if (base === "*") {
    const grouped = groups.flatMap((group) => group.tools);
    base = usable.filter((name) => name !== ACTIVATOR && !grouped.includes(name));
    if (base.length === 0) return undefined;
  }
  if (profile && usable.includes("codemode")) {
    const isOwn = (name) => name.startsWith("cb_") || name === "codemode";
    const unmanaged = (names) => names.filter((name) => !isOwn(name));
    const optional = tools.filter((tool) => tool.exposure === "codemode").map((tool) => tool.name);
    base = [...unmanaged(base), ...CORE[profile], "codemode"];
    groups = groups.map((group) => ({ ...group, tools: unmanaged(group.tools) }));
    groups.push({ name: "cerebro", linea: filler(90), tools: optional });
  }
  const present = (names) => names.filter((name) => usable.includes(name));
  groups = groups.map((group) => ({ ...group, tools: present(group.tools) }));
  return {
    hasBase: tools.some((tool) => base.includes(tool.name)),
    base: present(base),
    groups: groups.filter((group) => group.tools.length > 0),
  };
}

// `callServer(name, arguments)` answers a call of one of `serverTools`.
export function adapt(pi, folder, serverTools, callServer) {
  const catalog = readValid(`${folder}/.pi/herramientas.json`, isCatalog);
  const flag = catalog && readValid(`${folder}/.pi/cerebro-surface.json`, isFlag);
  const profile = flag && (flag.perfil ?? "subagente");
  const register = (name, description, parameters, answer) =>
    pi.registerTool({
      name,
      label: name,
      description,
      parameters,
      exposure: name === ACTIVATOR ? "direct" : exposure(name, profile),
      execute: async (_id, input) => text(await answer(input)),
    });

  for (const { name, description, inputSchema } of serverTools) {
    if (name !== "whoami") {
      register(`cb_${name}`, description, inputSchema, (input) => callServer(name, input));
    }
  }
  const who = `superficie_cb : ${profile ? "ama" : "traditional"}\nperfil_cb : ${profile ?? "subagente"}`;
  register("cb_whoami", filler(290), { type: "object", properties: {} }, () => who);

  pi.on("session_start", () => {
    const found = catalog && lists(pi.getAllTools(), catalog, profile);
    if (!found) return;
    const lines = found.groups.map((group) => `${group.name}: ${group.linea}`);
    const parameters = { type: "object", properties: { grupo: { type: "string" } } };
    register(ACTIVATOR, [filler(330), ...lines].join("\n"), parameters, ({ grupo }) => {
      const chosen = found.groups.filter((group) => group.name === grupo && found.hasBase);
      pi.setActiveTools([...pi.getActiveTools(), ...chosen.flatMap((group) => group.tools)]);
      return "activated";
    });
    pi.setActiveTools([...(found.hasBase ? found.base : pi.getActiveTools()), ACTIVATOR]);
  });
}

export default async function (pi) {
  const keyLine = /^\w*KEY\w*=(.*)$/m.exec(readFileSync(".env", "utf8"));
  const request = async (method, params) => {
    const options = { method: "POST", headers: { "X-Merlin-Key": keyLine[1] } };
    const body = JSON.stringify({ method, params });
    return (await fetch(process.env.CEREBRO_MCP_URL, { ...options, body })).json();
  };
  const { tools } = await request("tools/list");
  adapt(pi, process.cwd(), tools, (name, input) => request("tools/call", { name, input }));
}
