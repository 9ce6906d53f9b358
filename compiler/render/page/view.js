// From the settings of the controls to the agents and tools that are shown, in their order.

const byName = new Intl.Collator("en", { numeric: true }).compare;

// Agents come by name and tools by catalog, and sorting keeps that order among equals.
const AGENT_ORDERS = {
  role: (one, other) => byName(one.row.role, other.row.role),
  reach: (one, other) => other.row.reached.size - one.row.reached.size,
  tokens: (one, other) => other.row.tokens - one.row.tokens,
};
const TOOL_ORDERS = {
  name: (one, other) => byName(one.name, other.name),
  most: (one, other) => other.holders - one.holders,
  fewest: (one, other) => one.holders - other.holders,
};

function agentsFound(search) {
  if (search.findsNothing) return [];
  if (search.agents.size > 0) {
    return agents.filter((agent) => search.agents.has(agent) || search.alsoAgents.has(agent));
  }
  if (search.tools.size === 0) return [...agents];
  const holders = new Set(agentsReaching(search.tools));
  return agents.filter((agent) => holders.has(agent) || search.alsoAgents.has(agent));
}

// A tool that was searched for is shown whatever the scope.
function toolsFound(search, scope, shownAgents) {
  if (search.findsNothing) return [];
  if (search.tools.size > 0) return tools.filter((tool) => search.tools.has(tool));
  if (scope === "all") return [...tools];
  if (scope === "privileged") return tools.filter((tool) => tool.isPrivileged);
  const rows = [...new Set(shownAgents.map((agent) => agent.row))];
  return tools.filter((tool) => rows.some((row) => tool.column in row.cells));
}

function differs(tool, one, other) {
  const gist = (cell) => JSON.stringify([cell.kind, onlyIf(cell)]);
  const both = (row) => gist(cellOf(row, tool)) + gist(pendingOf(row, tool) ?? cellOf(row, tool));
  return both(one.row) !== both(other.row);
}

// Tools that nobody reaches come last: a screen of empty columns would read as an all-clear.
function relevance(tool, search) {
  if (search.words.some((word) => word.name === tool.name.toLowerCase())) return 3;
  if (tool.holders === 0) return 0;
  if (search.words.some((word) => fits(word, tool.name))) return 2;
  return 1;
}

function viewOf(settings) {
  const search = readSearch(settings.search, settings.exact);
  const pair = [agentNamed.get(settings.compare), agentNamed.get(settings.against)];
  const view = { search, isComparison: pair.every(Boolean), agents: pair };
  if (!view.isComparison) view.agents = agentsFound(search);
  view.tools = toolsFound(search, settings.scope, view.agents);
  if (view.isComparison) view.tools = view.tools.filter((tool) => differs(tool, ...pair));

  view.isOfPrivileged = settings.scope === "privileged" && search.words.length === 0 && !view.isComparison;
  if (view.isOfPrivileged) view.agents = agentsReaching(view.tools);

  if (settings.agentOrder) view.agents.sort(AGENT_ORDERS[settings.agentOrder]);
  if (settings.toolOrder) {
    view.tools.sort(TOOL_ORDERS[settings.toolOrder]);
  } else if (search.tools.size > 0 || settings.scope === "privileged") {
    view.tools.sort((one, other) => relevance(other, search) - relevance(one, search));
  }
  return view;
}
