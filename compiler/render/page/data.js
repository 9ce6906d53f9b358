// The agents, tools and cells, unpacked from what `html_data.py` wrote.

const data = JSON.parse(document.getElementById("data").textContent);
const OUT_OF_REACH = ["denied", "missing", "none"];
const NO_ACCESS = { kind: "none", reason: "never granted, and no path leads to it", conditions: [] };

const tools = data.tools.map(([name, catalog, access, summary], column) => {
  return { name, catalog, access, summary, column, isPrivileged: access !== "agent", holders: 0 };
});

const agents = data.agents.map(([name, row, place, source]) => {
  return { name, row: data.rows[row], place: data.texts[place], source: data.texts[source], faults: [] };
});

function unpackCell(numbers) {
  const [comesWithRuntime, ...texts] = numbers;
  const [kind, reason, path, place, source, ...rest] = texts.map((number) => data.texts[number]);
  const conditions = [];
  while (rest.length > 0) conditions.push({ words: rest.shift(), place: rest.shift(), source: rest.shift() });
  return { kind, reason, path, place, source, conditions, comesWithRuntime };
}

// What the artifact gives.
function cellOf(row, tool) {
  if (tool.column in row.cells) return unpackCell(row.cells[tool.column]);
  return NO_ACCESS;
}

// What the policy gives, if that is something else.
function pendingOf(row, tool) {
  if (tool.column in row.pending) return unpackCell(row.pending[tool.column]);
  return null;
}

function onlyIf(cell) {
  return cell.conditions.map((condition) => condition.words).join(" and ");
}

function isReached(cell) {
  return cell !== null && !OUT_OF_REACH.includes(cell.kind);
}

function agentsReaching(someTools) {
  const sought = [...someTools];
  const rows = new Set(data.rows.filter((row) => sought.some((tool) => row.reached.has(tool))));
  return agents.filter((agent) => rows.has(agent.row));
}

// The numbers of the findings that are about this agent and this tool.
function faultsOf(agent, tool) {
  return agent.faults.filter((number) => data.faults[number].tools.includes(tool.name));
}

// A tool counts if the artifact or the policy leads to it, so that neither can hide a holder.
function countHolders() {
  for (const row of data.rows) {
    row.size = 0;
    row.reached = new Set();
    for (const column of Object.keys(row.cells)) {
      const tool = tools[column];
      if (isReached(cellOf(row, tool)) || isReached(pendingOf(row, tool))) row.reached.add(tool);
    }
  }
  for (const agent of agents) agent.row.size += 1;
  for (const row of data.rows) {
    for (const tool of row.reached) tool.holders += row.size;
  }
}

// What the page says that each row may do, for a search to look in.
document.querySelectorAll("#abilities article").forEach((article, number) => {
  const lines = [...article.querySelectorAll(".words, .held")].map((line) => line.textContent);
  data.rows[number].says = lines.join("\n").toLowerCase();
});

const agentNamed = new Map(agents.map((agent) => [agent.name, agent]));
const toolNamed = new Map(tools.map((tool) => [tool.name, tool]));

countHolders();
data.faults.forEach((fault, number) => {
  for (const name of fault.agents) agentNamed.get(name)?.faults.push(number);
});
