// Written by `amac apply`. To change what it does, edit the policy.
// It puts tool calls to `amac guard`, which decides. It never throws while it loads, since Pi would
// then go on without it.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const RULES = fileURLToPath(new URL("../amac", import.meta.url));
const GUARD_TIMEOUT_MS = 60_000;
const QUESTION_TIMEOUT_MS = 120_000;
const HELPER_TAG = /<active_agent\s+name=["']mini-/;

const read = (name) => JSON.parse(readFileSync(`${RULES}/${name}`, "utf8"));
const refuse = (reason) => ({ block: true, reason });
const text = (value) => ({ content: [{ type: "text", text: value }], details: {} });

function askGuard(call) {
  const [program, ...words] = read("machine.json").amac;
  const options = { cwd: RULES, timeout: GUARD_TIMEOUT_MS, maxBuffer: 1 << 26 };
  return new Promise((resolve, reject) => {
    const done = (error, output, errors) =>
      error ? reject(new Error(errors.trim() || error.message)) : resolve(output);
    const guard = execFile(program, [...words, "guard", RULES, "--host", "pi"], options, done);
    // A guard that ends before it has read the call is reported by `done`.
    guard.stdin.on("error", () => {});
    guard.stdin.end(JSON.stringify(call));
  }).then(JSON.parse);
}

// Pi stacks questions, the newest on top, so each waits for the one before it.
let lastQuestion = Promise.resolve();

function personAgrees(question, context) {
  const ask = () => context.ui.select(question, ["No", "Yes"], { timeout: QUESTION_TIMEOUT_MS });
  lastQuestion = lastQuestion.then(ask).catch(() => "No");
  return lastQuestion.then((choice) => choice === "Yes");
}

async function judge({ toolName: tool, input }, context) {
  const rules = read("extension.json");
  const helper = HELPER_TAG.test(context.getSystemPrompt());
  const bindings = helper ? [rules.agent, rules.helper] : [rules.agent];
  if (!bindings.some((binding) => binding?.guarded.includes(tool))) return undefined;

  const answer = await askGuard({ tool, input, helper, cwd: context.cwd, rules: RULES });
  if (answer.verdict === "asks") {
    if (!context.hasUI) return refuse(`${answer.reason}. Nobody is here to ask, so it is refused.`);
    const agreed = await personAgrees(answer.question, context);
    if (!agreed) return refuse(`${answer.reason}. No person agreed, so it is refused.`);
  } else if (answer.verdict !== "allowed") {
    return refuse(answer.reason);
  }
  // The tool gets the paths that were judged, and a command line gets its sandbox.
  Object.assign(input, answer.input);
  return undefined;
}

function callTool(pi, names) {
  return {
    name: "call_tool",
    label: "call_tool",
    description: `Call one of these tools. Omit args to see its parameters. ${names.join(", ")}`,
    parameters: {
      type: "object",
      properties: { name: { type: "string" }, args: { type: "object" } },
      required: ["name"],
    },
    async execute(_id, { name, args }, _signal, _onUpdate, context) {
      if (!names.includes(name)) throw new Error(`Tool ${name} not found`);
      if (args) {
        const { result, isError } = await context.executeTool(name, args);
        return { ...result, isError };
      }
      const tool = pi.getAllTools().find((each) => each.name === name);
      if (!tool) throw new Error(`Tool ${name} not found`);
      return text(JSON.stringify({ description: tool.description, parameters: tool.parameters }));
    },
  };
}

export default function (pi) {
  pi.on("tool_call", (event, context) =>
    judge(event, context).catch((error) =>
      refuse(`amac cannot judge this call, so it is refused: ${error.message}`),
    ),
  );
  try {
    const names = read("extension.json").call_tool;
    if (names) pi.registerTool(callTool(pi, names));
  } catch {
    // Every call is then refused, with the reason.
  }
}
