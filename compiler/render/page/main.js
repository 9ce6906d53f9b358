// The controls, the selection, and the address that holds both.

const CONTROLS = ["search", "exact", "scope", "agentOrder", "toolOrder", "compare", "against"].map(byId);
const STEPS = {
  ArrowUp: { y: -1, x: 0 },
  ArrowDown: { y: 1, x: 0 },
  ArrowLeft: { y: 0, x: -1 },
  ArrowRight: { y: 0, x: 1 },
  PageUp: { y: -15, x: 0 },
  PageDown: { y: 15, x: 0 },
  Home: { y: 0, x: -Infinity },
  End: { y: 0, x: Infinity },
  Enter: { y: 0, x: 0 },
  " ": { y: 0, x: 0 },
};

let view = null;
let chosen = null;

function readControls() {
  const settings = {};
  for (const control of CONTROLS) {
    if (control.type === "checkbox") settings[control.id] = control.checked;
    else settings[control.id] = control.value;
  }
  return settings;
}

function setControl(control, value) {
  if (control.type === "checkbox") {
    control.checked = value !== "";
    return;
  }
  control.value = value;
  if (control.selectedIndex === -1) control.selectedIndex = 0;
}

function writeAddress() {
  const address = new URLSearchParams(Object.entries(readControls()).filter(([, value]) => value));
  if (chosen) {
    address.set("agent", view.agents[chosen.y].name);
    address.set("tool", view.tools[chosen.x].name);
  }
  history.replaceState(null, "", `#${address}`);
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const control of CONTROLS) setControl(control, address.get(control.id) ?? "");
  showFreshView();
  const y = view.agents.indexOf(agentNamed.get(address.get("agent")));
  const x = view.tools.indexOf(toolNamed.get(address.get("tool")));
  if (location.hash) (byId(location.hash.slice(1)) ?? byId("matrix")).scrollIntoView();
  if (y >= 0 && x >= 0) {
    goTo(y, x);
    viewport.focus({ preventScroll: true });
  }
}

function showFreshView() {
  view = viewOf(readControls());
  chosen = null;
  byId("scope").disabled = view.search.tools.size > 0;
  describeView(view);
  explainNothing(view.search);
  sizeMatrix(view);
  viewport.scrollTo(0, 0);
  drawMatrix(view, chosen);
}

// It scrolls nothing, so that the cell stays under the pointer.
function choose(y, x) {
  chosen = { y, x };
  explainCell(view.agents[y], view.tools[x]);
  drawMatrix(view, chosen);
}

// Brings the nearest cell into view, and chooses it.
function goTo(y, x) {
  if (view.agents.length === 0 || view.tools.length === 0) return;
  const cell = { y: within(y, 0, view.agents.length - 1), x: within(x, 0, view.tools.length - 1) };
  byId("split").scrollIntoView({ block: "nearest" });
  scrollToCell(cell);
  choose(cell.y, cell.x);
}

function onControl() {
  showFreshView();
  writeAddress();
}

function onClick(event) {
  const cell = event.target.closest(".cell");
  if (!cell) return;
  const [, y, x] = cell.id.split("-").map(Number);
  choose(y, x);
  writeAddress();
}

function onKey(event) {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  if (!chosen) goTo(0, 0);
  else if (event.ctrlKey && !Number.isFinite(step.x)) goTo(step.x, step.x);
  else goTo(chosen.y + step.y, chosen.x + step.x);
}

function onResize() {
  sizeMatrix(view);
  if (chosen) scrollToCell(chosen);
  drawMatrix(view, chosen);
}

// Without a script, the page shows the list that it prints.
byId("listing").classList.add("paper");
byId("matrix").hidden = false;
byId("toTerms").hidden = false;
for (const agent of agents) {
  byId("compare").add(new Option(agent.name));
  byId("against").add(new Option(agent.name));
}
drawLegend();

for (const control of CONTROLS) control.addEventListener("input", onControl);
viewport.addEventListener("click", onClick);
viewport.addEventListener("keydown", onKey);
// Not on `keydown`: a key that is held repeats faster than browsers let a page change its address.
viewport.addEventListener("keyup", writeAddress);
viewport.addEventListener("scroll", () => drawMatrix(view, chosen));
byId("toTerms").addEventListener("click", () => byId("terms").focus());
// A finding that is left puts itself in the address, so that Back returns to it.
for (const link of document.querySelectorAll(".finding a")) {
  link.addEventListener("click", () => history.replaceState(null, "", `#${link.closest(".finding").id}`));
}
addEventListener("resize", onResize);
addEventListener("hashchange", readAddress);
history.scrollRestoration = "manual";
readAddress();
