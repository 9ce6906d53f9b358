// The words beside the matrix: what is being shown, and why a cell is what it is.

const detail = byId("detail");

function addFact(list, term, ...parts) {
  list.append(element("dt", "", term), element("dd", "", ...parts));
}

function policyLine({ place, source }) {
  const parts = [element("code", "", place)];
  if (source) parts.push(element("pre", "", source));
  return parts;
}

function cellFacts(term, cell, agent, tool) {
  const list = element("dl", "");
  const kind = data.kinds[cell.kind];
  addFact(list, term, element("strong", "", kind.name), `. ${kind.meaning}`);
  for (const condition of cell.conditions) {
    addFact(list, "Only if", coded("div", condition.words), ...policyLine(condition));
  }
  addFact(list, "Why", coded("span", cell.reason));
  if (cell.path) addFact(list, "Path", element("code", "", `${agent.name} → ${cell.path} → ${tool.name}`));
  if (cell.place) addFact(list, "Policy line", ...policyLine(cell));
  else if (cell.comesWithRuntime) addFact(list, "The agent's line", ...policyLine(agent));
  return list;
}

function toolFacts(tool) {
  const list = element("dl", "");
  const parts = [tool.summary, tool.catalog && `catalog ${tool.catalog}`, `access class ${tool.access}`];
  addFact(list, "Tool", parts.filter(Boolean).join(" · "));
  addFact(list, "Reached by", `${tool.holders.toLocaleString("en")} of ${counted(agents.length, "agent")}`);
  return list;
}

function findingNote(number) {
  const id = `finding-${number + 1}`;
  const link = element("a", "", `See finding ${number + 1}, ${byId(id).querySelector(".label").textContent}`);
  return element("p", "", withAttributes(link, { href: `#${id}` }));
}

function explainCell(agent, tool) {
  const pending = pendingOf(agent.row, tool);
  const parts = [element("h3", "", `${agent.name} and ${tool.name}`), ...faultsOf(agent, tool).map(findingNote)];
  if (pending) {
    parts.push(cellFacts("By the policy", pending, agent, tool));
    parts.push(cellFacts("In the artifact", cellOf(agent.row, tool), agent, tool));
  } else {
    parts.push(cellFacts("Access", cellOf(agent.row, tool), agent, tool));
  }
  detail.replaceChildren(...parts, toolFacts(tool));
  detail.scrollTop = 0;
}

// With no cell chosen, it has the lines in which the search's words were found.
function explainNothing(search) {
  const hint = "Choose a cell, with a click or the arrow keys, to see the path and the policy line behind it.";
  const sought = search.words.filter((word) => word.isSaid).map((word) => word.name);
  const parts = [element("p", "quiet", hint)];
  for (const article of sought.length > 0 ? document.querySelectorAll("#abilities article") : []) {
    const list = element("dl", "");
    for (const line of article.querySelectorAll("dd > div")) {
      if (sought.some((text) => line.textContent.toLowerCase().includes(text))) {
        addFact(list, line.parentElement.previousElementSibling.textContent, line.cloneNode(true));
      }
    }
    if (list.hasChildNodes()) parts.push(article.querySelector("h3").cloneNode(true), list);
  }
  detail.replaceChildren(...parts);
}

function wordNote(word) {
  if (word.tools.size === 0 && word.agents.length === 0) {
    return `\`${word.typed}\` names nothing in this report, which says nothing of tools that no catalog lists.`;
  }
  if (word.isSaid) return `\`${word.typed}\` is in what the page says of ${counted(word.agents.length, "agent")}.`;
  if (word.tools.size === 0) return `\`${word.typed}\` names ${counted(word.agents.length, "agent")}.`;
  const holders = agentsReaching(word.tools).length;
  let note = `\`${word.typed}\` names ${counted(word.tools.size, "tool")}`;
  if (word.sets.length > 0) note += ` (with those of \`${word.sets.join("`, `")}\`)`;
  note += `, reached by ${counted(holders, "agent")}.`;
  if (word.agents.length > 0) {
    note += ` It also names ${counted(word.agents.length, "agent")}:`;
    note += " put `agent:`, `role:` or `tool:` before it to choose.";
  }
  return note;
}

function viewSummary(view) {
  if (view.isComparison) {
    const [one, other] = view.agents;
    const inAll = tools.filter((tool) => differs(tool, one, other)).length;
    return `\`${one.name}\` and \`${other.name}\` differ in ${counted(inAll, "tool")}; showing ${view.tools.length}.`;
  }
  if (view.isOfPrivileged) {
    const reached = view.tools.filter((tool) => tool.holders > 0).length;
    const holders = `${view.agents.length.toLocaleString("en")} of ${counted(agents.length, "agent")}`;
    return `${holders} can reach a privileged tool: ${reached} of those ${view.tools.length} tools.`;
  }
  const ofAgents = `${view.agents.length.toLocaleString("en")} of ${counted(agents.length, "agent")}`;
  return `Showing ${ofAgents} and ${view.tools.length.toLocaleString("en")} of ${counted(tools.length, "tool")}.`;
}

function describeView(view) {
  const sentences = [viewSummary(view), ...view.search.words.map(wordNote)];
  byId("status").replaceChildren(coded("p", sentences.join(" ")));
}
