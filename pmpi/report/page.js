// Shows a pageData. Whatever comes from the trace enters the page as text, never as markup.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const calls = data.Calls ?? [], messages = data.Messages ?? [], texts = data.Texts ?? [];
const INK = "#1c2330", QUIET = "#5b6576", RULE = "#e8ebf0", MOST_ARROWS = 3000;

/** @param {HTMLElement} parent @param {string} tag @param {string | number} text */
function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

/** @param {number} microseconds @param {number} [precision] the least difference that must show */
function duration(microseconds, precision = microseconds / 20) {
  const [scale, unit] = microseconds >= 1e6 ? [1e6, "s"] : microseconds >= 1e3 ? [1e3, "ms"] : [1, "µs"];
  const digits = Math.min(9, Math.max(0, Math.ceil(-Math.log10(precision / scale || 1))));
  return `${(microseconds / scale).toFixed(digits)} ${unit}`;
}

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  return power ? `${Math.round(bytes / 1024 ** power)}${" KMGT"[power]}` : `${bytes}`;
}

const hues = new Map((data.Procedures ?? []).map((p, i) => [p.Name, (210 + i * 137.5) % 360]));
/** @param {string} procedure */
const colour = (procedure) => `hsl(${hues.get(procedure)} 62% 76%)`;

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function prepare(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

// The timeline has a lane for each thread of each rank.
const timeline = byId("timeline"), LEFT = 70, TOP = 24;
const lanes = [...new Map(calls.map(([rank, thread]) => [`${rank}.${thread}`, [rank, thread]])).values()]
  .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
const laneOf = new Map(lanes.map((lane, i) => [lane.join("."), i]));
const laneHeight = Math.max(Math.min(3, 12000 / lanes.length), Math.min(38, 520 / lanes.length));
/** @param {number} rank @param {number} thread */
const middle = (rank, thread) => TOP + (laneOf.get(`${rank}.${thread}`) + 0.5) * laneHeight;
let from = 0, span = 1;
/** @param {number} time */
const xOf = (time) => LEFT + ((time - from) / span) * (timeline.clientWidth - LEFT);
/** @param {number} x */
const timeAt = (x) => from + ((x - LEFT) / (timeline.clientWidth - LEFT)) * span;

/** @param {CanvasRenderingContext2D} pen */
function drawCalls(pen) {
  const painted = new Map(); // the last pixel of each lane, so that a million calls cost no million rectangles
  for (const [rank, thread, start, end, procedure] of calls) {
    if (end < from || start > from + span) continue;
    const left = Math.max(LEFT, xOf(start)), width = Math.min(xOf(end), timeline.clientWidth) - left, y = middle(rank, thread);
    if (width < 1 && painted.get(y) === Math.floor(left)) continue;
    painted.set(y, Math.floor(left));
    pen.fillStyle = colour(texts[procedure]);
    pen.fillRect(left, y - laneHeight * 0.33, Math.max(1, width - 0.5), laneHeight * 0.66);
    if (laneHeight > 16 && width > 30 && pen.measureText(texts[procedure]).width + 8 < width) {
      pen.fillStyle = INK;
      pen.fillText(texts[procedure], left + 4, y);
    }
  }
}

/** @param {CanvasRenderingContext2D} pen @returns {string} what was left out */
function drawArrows(pen) {
  const seen = messages.filter((m) => m[5] >= from && m[2] <= from + span), every = Math.ceil(seen.length / MOST_ARROWS);
  for (let i = 0; i < seen.length; i += every) {
    const [sender, sendingThread, sent, receiver, receivingThread, received, , collective] = seen[i];
    const x0 = xOf(sent), y0 = middle(sender, sendingThread), x = xOf(received), y = middle(receiver, receivingThread);
    const angle = Math.atan2(y - y0, x - x0);
    pen.strokeStyle = collective ? "#7c3aedb0" : "#1c2330b0";
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x, y);
    for (const side of [-0.4, 0.4]) {
      pen.moveTo(x, y);
      pen.lineTo(x - 7 * Math.cos(angle + side), y - 7 * Math.sin(angle + side));
    }
    pen.stroke();
  }
  return every > 1 ? `One message in ${every} is drawn; zoom in to see them all.` : "";
}

function drawTimeline() {
  const height = TOP + lanes.length * laneHeight + 4, pen = prepare(timeline, timeline.clientWidth, height);
  const decade = 10 ** Math.floor(Math.log10(span / 8)), tick = decade * [1, 2, 5, 10].find((n) => n * decade >= span / 8);
  for (let n = Math.max(0, Math.ceil(from / tick)); n * tick < from + span; n++) {
    pen.fillStyle = RULE;
    pen.fillRect(xOf(n * tick), 0, 1, height);
    pen.fillStyle = QUIET;
    pen.fillText(duration(n * tick, tick), xOf(n * tick) + 4, 11);
  }
  drawCalls(pen);
  byId("detail").textContent = byId("arrows").checked ? drawArrows(pen) : "";
  pen.clearRect(0, 0, LEFT, height);
  pen.fillStyle = INK;
  lanes.forEach(([rank, thread], i) => {
    if (i % Math.ceil(12 / laneHeight) === 0) pen.fillText(thread ? `  thread ${thread}` : `rank ${rank}`, 6, middle(rank, thread));
  });
}

/** @param {number} start @param {number} length */
function show(start, length) {
  span = Math.min(Math.max(length, 0.05), data.End * 1.02 + 1);
  from = Math.min(Math.max(start, -span / 100), data.End - span / 2);
  drawTimeline();
}

/** @param {number} around @param {number} factor */
const zoom = (around, factor) => show(around - (around - from) * factor, span * factor);

function showWork() {
  const work = calls.filter((c) => !/^MPI_(Init|Finalize|Session_init)/.test(texts[c[4]]));
  const start = work[0]?.[2] ?? 0, end = work.reduce((latest, c) => Math.max(latest, c[3]), 0) || data.End;
  show(start - (end - start) / 100, (end - start) * 1.02);
}

function listen() {
  byId("whole").onclick = () => show(0, Infinity);
  byId("work").onclick = showWork;
  byId("arrows").onchange = window.onresize = drawTimeline;
  timeline.addEventListener("wheel", (e) => {
    e.preventDefault();
    zoom(timeAt(e.offsetX), Math.exp(e.deltaY / 400));
  }, { passive: false });
  timeline.onkeydown = (e) => {
    const factor = { "+": 0.5, "=": 0.5, "-": 2 }[e.key], shift = { ArrowLeft: -0.2, ArrowRight: 0.2 }[e.key];
    if (factor) zoom(from + span / 2, factor);
    if (shift) show(from + shift * span, span);
  };
  timeline.onpointermove = (e) => {
    if (e.buttons) return show(timeAt(LEFT - e.movementX), span);
    const [rank, thread] = lanes[Math.floor((e.offsetY - TOP) / laneHeight)] ?? [];
    const c = calls.findLast((c) => c[0] === rank && c[1] === thread && c[2] <= timeAt(e.offsetX + 1) && timeAt(e.offsetX - 1) <= c[3]);
    byId("detail").textContent = c ? `rank ${rank}: ${texts[c[4]]}${texts[c[5]] && " on " + texts[c[5]]}, ${duration(c[3] - c[2])}` : "";
  };
}

// In a large job a cell of the matrix stands for a block of ranks.
function drawMatrix() {
  const block = Math.ceil(data.Ranks / 128), n = Math.ceil(data.Ranks / block), side = Math.min(44, Math.floor(384 / n)), MARGIN = 30;
  const bytes = new Float64Array(n * n), counts = new Float64Array(n * n), matrix = byId("matrix");
  for (const m of messages) {
    const cell = Math.floor(m[0] / block) * n + Math.floor(m[3] / block);
    bytes[cell] += m[6];
    counts[cell]++;
  }
  const most = Math.max(1, ...bytes), pen = prepare(matrix, MARGIN + n * side, MARGIN + n * side);
  pen.textAlign = "center";
  bytes.forEach((sum, cell) => {
    const x = MARGIN + (cell % n) * side, y = MARGIN + Math.floor(cell / n) * side, share = Math.sqrt(sum / most);
    pen.fillStyle = counts[cell] ? `hsl(215 70% ${90 - 55 * share}%)` : "#f5f6f9";
    pen.fillRect(x, y, side - (side > 5), side - (side > 5));
    pen.fillStyle = share > 0.6 ? "#fff" : INK;
    if (side > 30 && counts[cell]) pen.fillText(size(sum), x + side / 2, y + side / 2);
  });
  pen.fillStyle = QUIET;
  for (let i = 0; i < n; i += Math.ceil(30 / side)) {
    pen.fillText(i * block, MARGIN + (i + 0.5) * side, MARGIN / 2);
    pen.fillText(i * block, MARGIN / 2, MARGIN + (i + 0.5) * side);
  }
  matrix.onpointermove = (e) => {
    const [row, column] = [e.offsetY, e.offsetX].map((at) => Math.floor((at - MARGIN) / side)), cell = row * n + column;
    const name = (i) => (block > 1 ? `${i * block}–${Math.min(data.Ranks, (i + 1) * block) - 1}` : i);
    const inside = Math.min(row, column) >= 0 && Math.max(row, column) < n;
    byId("cell").textContent = inside ? `${name(row)} → ${name(column)}: ${counts[cell]} messages, ${bytes[cell]} bytes` : "";
  };
}

/** @param {string} id @param {string[]} headings @param {(string | number)[][]} rows @returns {HTMLElement[]} the first cells */
function fillTable(id, headings, rows) {
  return [headings, ...rows].map((row, i) => {
    const line = add(byId(id), "tr");
    return row.map((text) => add(line, i ? "td" : "th", text))[0];
  }).slice(1);
}

document.title = byId("title").textContent = data.Title;
for (const note of data.Notes ?? []) add(byId("notes"), "p", note);
const procedures = (data.Procedures ?? []).map((p) => [p.Name, p.Calls, duration(p.Time), duration(p.Longest), size(p.Bytes)]);
for (const cell of fillTable("procedures", ["procedure", "calls", "time", "longest", "bytes sent"], procedures)) {
  const swatch = Object.assign(document.createElement("span"), { className: "swatch" });
  swatch.style.background = colour(cell.textContent);
  cell.prepend(swatch);
}
fillTable("waits", ["rank", "for rank", "in", "time"], (data.Waits ?? []).map((w) => [w.Rank, w.For, w.Procedure, duration(w.Time)]));
drawMatrix();
listen();
showWork();
byId("summary").textContent = data.Summary;
