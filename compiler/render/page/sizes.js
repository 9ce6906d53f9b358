// The matrix's sizes in pixels, which follow the window and the longest names.

// These match `report.css`.
const COLUMN = 26;
const NARROW = 700;
const GAP = 14;
const GAUGE = 80;

// A figure that is 0 for every agent is left out.
const gauges = ["direct", "tokens"].filter((figure) => data.rows.some((row) => row[figure] > 0));

function widestOf(texts) {
  const canvas = document.createElement("canvas").getContext("2d");
  canvas.font = "13px system-ui, sans-serif";
  return Math.ceil(texts.reduce((most, text) => Math.max(most, canvas.measureText(text).width), 40)) + 2;
}

const widestName = widestOf(agents.map((agent) => agent.name));
const widestRole = widestOf(data.rows.map((row) => row.role));

// `side` is the width of a row's heading, which has two lines in a narrow window.
function sizesIn(width) {
  const head = Math.round(within(0.3 * innerHeight, 110, 216));
  if (innerWidth <= NARROW) return { head, row: 42, side: Math.round(0.55 * width) };
  const whole = widestName + widestRole + 3 * GAP + gauges.length * (GAUGE + GAP);
  return { head, row: COLUMN, side: Math.min(whole, Math.round(0.65 * width)) };
}

function within(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
