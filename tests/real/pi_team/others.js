// Stand-ins for the other extensions of a team. `bg_run` and `subagent` work, and the rest only
// say that they ran.
import { spawnSync } from "node:child_process";
import {
  createAgentSession,
  createCodemodeExtension,
  DefaultResourceLoader,
  getAgentDir,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { readFileSync } from "node:fs";

const ONLY_RUN = `get_subagent_result steer_subagent web_search fetch_content get_search_content
  source_check obs_recall update_plan oficina_preguntar vm_turno bg_status bg_logs bg_kill
  oficina_asignar oficina_responder oficina_estado`.split(/\s+/);

function runInBackground({ command }) {
  const { stdout, stderr } = spawnSync("bash", ["-c", command], { encoding: "utf8" });
  return stdout + stderr;
}

// Starts a helper as pi-subagents does: in this process, with its card's tools and a tag.
async function spawnHelper({ card }, { cwd, model }) {
  const tools = /^tools: (.*)$/m.exec(readFileSync(`.pi/agents/${card}.md`, "utf8"))[1].split(",");
  const settingsManager = SettingsManager.create(cwd, getAgentDir(), { projectTrusted: true });
  const resourceLoader = new DefaultResourceLoader({
    cwd,
    agentDir: getAgentDir(),
    settingsManager,
    systemPrompt: `<active_agent name="${card}"/>`,
    extensionFactories: [createCodemodeExtension()],
  });
  await resourceLoader.reload();
  const sessionManager = SessionManager.inMemory();
  const options = { cwd, model, tools, resourceLoader, settingsManager, sessionManager };
  const { session } = await createAgentSession(options);
  await session.bindExtensions({});
  await session.prompt("Help.");
  return "helped";
}

export default function (pi) {
  const answers = { bg_run: runInBackground, subagent: spawnHelper };
  for (const name of [...ONLY_RUN, ...Object.keys(answers)]) {
    pi.registerTool({
      name,
      label: name,
      description: name,
      parameters: { type: "object", properties: {} },
      async execute(_id, input, _signal, _onUpdate, context) {
        const text = (await answers[name]?.(input, context)) ?? `${name} ran`;
        return { content: [{ type: "text", text }], details: {} };
      },
    });
  }
}
