// Reads the page's data, and shows the headline figures.

/** A row has the columns `texts`, as positions in `strings`, and then `numbers`. */
function readTable({ texts, numbers, rows }, strings) {
  return rows.map((row) => {
    const record = {};
    texts.forEach((column, i) => (record[column] = strings[row[i]]));
    numbers.forEach((column, i) => (record[column] = row[texts.length + i]));
    return record;
  });
}

function showMachine({ entry, devices, machine }) {
  document.title = byId("title").textContent = `graph-opt report: @${entry}`;
  byId("machine").textContent =
    `Simulated, not measured: ${formatCount(devices)} device${devices > 1 ? "s" : ""} with ` +
    `${formatRate(machine.computeRate, "FLOP")} and ` +
    `${formatRate(machine.memoryBandwidth, "B")} of memory bandwidth, on links of ` +
    `${formatRate(machine.linkBandwidth, "B")} with a latency of ${formatTime(machine.linkLatency)}.`;
}

function showFigures({ totals, bubble }, ranks, remarks) {
  const { step, compute, peakBytes, roles } = totals;
  const sum = (key) => roles.reduce((total, role) => total + role[key], 0);
  const [communication, exposed] = [sum("time"), sum("exposed")];
  const hidden = formatShare(Math.max(communication - exposed, 0), communication);
  const made = remarks.filter(isMade).length;
  const figures = [
    ["Step", formatTime(step), "on each rank"],
    ["Compute", formatTime(compute), `${formatShare(compute, step)} of the step`],
    ["Communication", formatTime(communication), communication ? `${hidden} hidden` : "none"],
    ["Exposed", formatTime(exposed), `${formatShare(exposed, step)} of the step`],
    ["Peak memory", formatBytes(peakBytes), "without arguments"],
    ["Rewrites made", formatCount(made), `${formatCount(remarks.length - made)} declined`],
  ];
  if (ranks.length) figures.push(["Bubble", formatShare(bubble, 1), "of the ranks' time"]);
  for (const { rank, peakBytes } of ranks)
    figures.push([`Rank ${rank}`, formatBytes(peakBytes), "at its peak"]);
  for (const [name, figure, comment] of figures) {
    const parts = [element("dd", "figure", figure), element("dd", "muted", comment)];
    byId("figures").append(element("div", "", element("dt", "", name), ...parts));
  }
}

function showRoles(roles) {
  const present = roles.filter((role) => role.time);
  byId("communication").hidden = !present.length;
  for (const { name, time, exposed } of present) {
    const hidden = formatShare(Math.max(time - exposed, 0), time);
    const cells = [formatTime(time), formatTime(exposed), hidden];
    byId("roles").append(
      element(
        "tr",
        "",
        element("td", "", swatch(name), COLOUR_NAMES[name]),
        ...cells.map((text) => element("td", "number", text)),
      ),
    );
  }
}

function showSimulation(simulation, strings, remarks) {
  const { totals } = simulation;
  byId("simulation").hidden = false;
  showMachine(simulation);
  showFigures(simulation, readTable(simulation.ranks, strings), remarks);
  showRoles(totals.roles);
  const events = readTable(simulation.events, strings);
  return showTimeline({ events, memory: readTable(simulation.memory, strings), totals });
}

const data = JSON.parse(byId("data").textContent);
const remarks = readTable(data.remarks, data.strings);
showNotice("timeline-notice", data.timelineNotice);
showNotice("remarks-notice", data.remarksNotice);
showRewrites(remarks);
if (data.profile) showProfile(data.profile, data.strings);
const chart = data.simulation && showSimulation(data.simulation, data.strings, remarks);
