// What each word of a search names. A word with two readings gets both, so that it hides nobody.

const WORD = /(?:"[^"]*"|[^\s,])+/g;
const PREFIXED = /^(agent|role|tool|says):(.*)$/;

function parseWords(text, allExact) {
  const words = [];
  for (const typed of text.match(WORD) ?? []) {
    const [, only, rest] = typed.toLowerCase().match(PREFIXED) ?? ["", "", typed.toLowerCase()];
    const name = rest.replace(/["`]/g, "");
    if (name) words.push({ typed, name, only, isExact: allExact || name !== rest });
  }
  return words;
}

// `*` stands for any text, as in a policy.
function fitsGlob(name, glob) {
  const parts = glob.split("*");
  const first = parts.shift();
  const last = parts.pop();
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const part of parts) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.slice(position).endsWith(last);
}

function fits(word, name) {
  const lower = name.toLowerCase();
  if (word.name.includes("*")) return fitsGlob(lower, word.name);
  if (word.isExact) return lower === word.name;
  return lower.includes(word.name);
}

// `pi/shell` is found by that, by `pi/sh`, by `shell` and by `pi`, but not by any one letter of it.
function namesSet(word, set) {
  if (word.name.includes("/") || word.name === set) return fits(word, set);
  return !word.isExact && set.toLowerCase().split("/").includes(word.name);
}

function namesAgent(word, agent) {
  if (word.only === "tool") return false;
  if (word.only !== "role" && fits(word, agent.name)) return true;
  return word.only !== "agent" && fits(word, agent.row.role);
}

// A word that names nothing is looked for in what the agents may do, such as `.env` or `"git push"`.
function readWord(word) {
  const reading = readName(word);
  if (reading.agents.length + reading.tools.size > 0 || !["", "says"].includes(word.only)) return reading;
  return { ...reading, isSaid: true, agents: agents.filter((agent) => agent.row.says.includes(word.name)) };
}

function readName(word) {
  const reading = { ...word, agents: [], sets: [], tools: new Set() };
  if (word.only === "says") return reading;
  reading.agents = agents.filter((agent) => namesAgent(word, agent));
  if (word.only === "agent" || word.only === "role") return reading;
  reading.tools = new Set(tools.filter((tool) => fits(word, tool.name)));
  reading.sets = Object.keys(data.sets).filter((set) => namesSet(word, set));
  for (const set of reading.sets) {
    for (const column of data.sets[set]) reading.tools.add(tools[column]);
  }
  return reading;
}

function readSearch(text, allExact) {
  const words = parseWords(text, allExact).map(readWord);
  const ofTools = words.filter((word) => word.tools.size > 0);
  const ofAgents = words.filter((word) => word.tools.size === 0 && word.agents.length > 0);
  return {
    words,
    findsNothing: words.length > 0 && ofTools.length + ofAgents.length === 0,
    tools: new Set(ofTools.flatMap((word) => [...word.tools])),
    agents: new Set(ofAgents.flatMap((word) => word.agents)),
    // Named by a word that also names tools. They are shown too, and narrow nothing.
    alsoAgents: new Set(ofTools.flatMap((word) => word.agents)),
  };
}
