// The matrix. Only what is in view is in the document, whatever the size of the team.

const viewport = byId("viewport");
const sheet = byId("sheet");
const mostTokens = data.rows.reduce((most, row) => Math.max(most, row.tokens, row.allDirect), 1);
let size = null;

function gauge(label, value, most) {
  const fill = element("i", "fill");
  fill.style.width = `${Math.min(100, (100 * value) / (most || 1))}%`;
  return element("span", "gauge", label, fill);
}

function capGauge(row) {
  if (row.cap === null) return element("span", "gauge", `${row.direct}/no cap`);
  if (row.direct <= row.cap) return gauge(`${row.direct}/${row.cap}`, row.direct, row.cap);
  const over = gauge(`over: ${row.direct}/${row.cap}`, row.direct, row.cap);
  over.classList.add("over");
  return over;
}

function tokensGauge(row) {
  const made = gauge(row.tokens.toLocaleString("en"), row.tokens, mostTokens);
  const mark = made.appendChild(element("i", "mark"));
  mark.style.left = `calc(${(100 * row.allDirect) / mostTokens}% - 2px)`;
  made.title = `An estimate. The upright mark is at ${counted(row.allDirect, "token")}, with every tool direct.`;
  return made;
}

const GAUGES = {
  direct: { heading: "direct/cap", draw: capGauge },
  tokens: { heading: "tokens", draw: tokensGauge },
};

function side(role, ...children) {
  return withAttributes(element("div", "who", ...children), { role, "aria-colindex": 1 });
}

function inColumn(made, role, x) {
  made.style.left = `${size.side + x * COLUMN}px`;
  return withAttributes(made, { role, "aria-colindex": x + 2 });
}

function toolHeading(tool, x) {
  const name = element("span", "name", tool.name);
  const made = element("div", "tool", name, element("span", "holders", shortNumber(tool.holders)));
  if (tool.isPrivileged) {
    made.classList.add("privileged");
    name.prepend("! ");
  }
  made.title = `${tool.name}: reached by ${counted(tool.holders, "agent")}`;
  made.setAttribute("aria-label", made.title);
  return inColumn(made, "columnheader", x);
}

// A column has room for four digits.
function shortNumber(number) {
  if (number < 10000) return `${number}`;
  return `${Math.floor(number / 1000)}k`;
}

function headRow(view, xs) {
  const corner = side(
    "columnheader",
    element("span", "", "agent"),
    element("span", "", "role"),
    ...gauges.map((figure) => element("span", "gauge", GAUGES[figure].heading)),
    element("small", "caption", "the number under a tool is how many agents reach it"),
  );
  const headings = xs.map((x) => toolHeading(view.tools[x], x));
  return withAttributes(element("div", "row head", corner, ...headings), { role: "row", "aria-rowindex": 1 });
}

// Where the artifact and the policy differ, the sign is of whichever reaches the tool.
function cellElement(agent, tool) {
  const cell = cellOf(agent.row, tool);
  const pending = pendingOf(agent.row, tool);
  let shown = cell;
  if (!isReached(cell) && isReached(pending)) shown = pending;

  const made = element("div", `cell ${shown.kind}`, data.kinds[shown.kind].sign);
  const words = [data.kinds[cell.kind].name];
  if (onlyIf(cell)) words.push(`only if ${onlyIf(cell)}`);
  if (pending) {
    made.classList.add("pending");
    words.push(`by the policy ${data.kinds[pending.kind].name}`);
  }
  if (isReached(shown) && tool.isPrivileged) {
    made.classList.add("privileged");
    made.append("!");
    words.push("privileged");
  }
  if (shown.conditions.length > 0) made.append("*");
  if (faultsOf(agent, tool).length > 0) {
    made.classList.add("faulty");
    words.push("has a finding");
  }
  made.title = `${agent.name}, ${tool.name}: ${words.join(", ")}`;
  return withAttributes(made, { "aria-label": made.title });
}

function agentRow(view, y, xs, chosen) {
  const agent = view.agents[y];
  const who = side(
    "rowheader",
    element("span", "", agent.name),
    element("span", "quiet", agent.row.role),
    ...gauges.map((figure) => GAUGES[figure].draw(agent.row)),
  );
  who.title = `${agent.name}: role ${agent.row.role}, runtime ${agent.row.runtime}`;
  const made = withAttributes(element("div", "row", who), { role: "row", "aria-rowindex": y + 2 });
  made.style.top = `${size.head + y * size.row}px`;
  for (const x of xs) {
    const cell = inColumn(cellElement(agent, view.tools[x]), "gridcell", x);
    const isChosen = chosen?.y === y && chosen?.x === x;
    made.append(withAttributes(cell, { id: `c-${y}-${x}`, "aria-selected": isChosen }));
  }
  return made;
}

function inView(offset, extent, step, total) {
  const spare = 3;
  const last = Math.min(total, Math.ceil((offset + extent) / step) + spare);
  const found = [];
  for (let index = Math.max(0, Math.floor(offset / step) - spare); index < last; index++) found.push(index);
  return found;
}

function sizeMatrix(view) {
  size = sizesIn(viewport.offsetWidth);
  for (const [name, pixels] of Object.entries(size)) sheet.style.setProperty(`--${name}`, `${pixels}px`);
  sheet.style.setProperty("--parts", `${widestName}fr ${widestRole}fr ${`${GAUGE}px `.repeat(gauges.length)}`);
  sheet.style.width = `${size.side + view.tools.length * COLUMN}px`;
  sheet.style.height = `${size.head + view.agents.length * size.row}px`;
  withAttributes(viewport, { "aria-rowcount": view.agents.length + 1, "aria-colcount": view.tools.length + 1 });
}

function drawMatrix(view, chosen) {
  const xs = inView(viewport.scrollLeft, viewport.clientWidth - size.side, COLUMN, view.tools.length);
  const ys = inView(viewport.scrollTop, viewport.clientHeight - size.head, size.row, view.agents.length);
  sheet.replaceChildren(headRow(view, xs), ...ys.map((y) => agentRow(view, y, xs, chosen)));
  if (chosen) viewport.setAttribute("aria-activedescendant", `c-${chosen.y}-${chosen.x}`);
  else viewport.removeAttribute("aria-activedescendant");
}

function scrollToCell({ y, x }) {
  const top = y * size.row;
  const left = x * COLUMN;
  viewport.scrollTop = within(viewport.scrollTop, top + size.row + size.head - viewport.clientHeight, top);
  viewport.scrollLeft = within(viewport.scrollLeft, left + COLUMN + size.side - viewport.clientWidth, left);
}

function drawLegend() {
  const entries = [];
  for (const [kind, { sign, name, meaning }] of Object.entries(data.kinds)) entries.push([kind, sign, name, meaning]);
  entries.push(
    ["privileged", "!", "privileged", "Kept for a leader or an admin, or not reviewed."],
    ["", "*", "only if", "A call goes through only under a condition."],
  );
  if (data.rows.some((row) => Object.keys(row.pending).length > 0)) {
    entries.push(["pending", "", "artifact and policy differ", "Choose the cell to see both."]);
  }
  if (data.faults.length > 0) entries.push(["faulty", "", "has a finding", "Choose the cell to see it."]);
  for (const [className, sign, name, title] of entries) {
    const entry = element("span", "", element("span", `cell ${className}`, sign), name);
    byId("legend").append(withAttributes(entry, { title }));
  }
}
