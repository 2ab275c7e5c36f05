// The table of rewrites, its groups and its filters.

const ROWS_AT_A_TIME = 200;
// So few matches are shown with their groups open.
const FEW_MATCHES = 40;

const isMade = (remark) => remark.outcome === "made";

function groupBy(remarks, getKey) {
  const groups = new Map();
  for (const remark of remarks) {
    const key = getKey(remark);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(remark);
  }
  return [...groups];
}

/** Passes stand in the order in which they ran, and layers by name. */
function listGroups(remarks, column) {
  const groups = groupBy(remarks, (remark) => remark[column]);
  if (column === "pass") return groups;
  const { compare } = new Intl.Collator("en", { numeric: true });
  groups.sort(([a], [b]) => !a - !b || compare(a, b));
  return groups.map(([name, members]) => [name || "No layer", members]);
}

function describeAmounts(remarks) {
  const sum = (metric) =>
    remarks.reduce((total, remark) => total + (remark.metric === metric ? remark.bytes : 0), 0);
  const [saved, moved] = [sum("BytesSaved"), sum("BytesMoved")];
  const amounts = [];
  if (saved && !isMade(remarks[0])) amounts.push(formatBytes(saved));
  else if (saved) amounts.push(`${formatBytes(Math.abs(saved))} ${saved > 0 ? "saved" : "more"}`);
  if (moved) amounts.push(`${formatBytes(moved)} moved`);
  return amounts.map((amount) => element("span", "amount", amount));
}

/** The cells of counts, and of the bytes of `summed`. */
function makeTotals(remarks, summed = remarks.filter(isMade)) {
  const made = remarks.filter(isMade).length;
  const count = (outcome, number) => element("td", `number ${outcome}`, number ? formatCount(number) : "");
  const amounts = element("td", "number", ...describeAmounts(summed));
  return [count("made", made), count("declined", remarks.length - made), amounts];
}

function makeHeading(className, title, remarks) {
  const cell = element("td", "", title);
  cell.colSpan = 3;
  return element("tr", className, cell, ...makeTotals(remarks));
}

function makeRow(equal) {
  const [remark] = equal;
  return element(
    "tr",
    "rewrite",
    element("td", "name", remark.name),
    element("td", "text", remark.reason),
    element("td", "text", remark.location, element("span", "muted", ` @${remark.function}`)),
    ...makeTotals(equal, equal),
  );
}

/** A function for each row of an open group, which makes it. */
function listMembers(remarks, column) {
  return listGroups(remarks, column).flatMap(([title, members]) => [
    () => makeHeading("subgroup", title, members),
    ...groupBy(members, (remark) => JSON.stringify(remark)).map(([, equal]) => () => makeRow(equal)),
  ]);
}

function matchesFilters(remark, pass, outcome, words) {
  if ((pass && remark.pass !== pass) || (outcome && remark.outcome !== outcome)) return false;
  const parts = [remark.pass, remark.name, remark.reason, `@${remark.function}`, remark.location];
  const whole = parts.join(" ").toLowerCase();
  return words.every((word) => whole.includes(word));
}

function showRewrites(remarks) {
  const controls = ["grouping", "pass", "outcome", "words"].map(byId);
  let groups, innerColumn, shown;

  function makeGroupRow(group) {
    const button = element("button", "", group.title);
    button.setAttribute("aria-expanded", group.isOpen);
    const row = makeHeading("group", button, group.members);
    button.onclick = () => {
      const index = row.sectionRowIndex;
      group.isOpen = !group.isOpen;
      shown = Math.max(shown, index + ROWS_AT_A_TIME);
      draw();
      byId("remarks").rows[index].querySelector("button").focus();
    };
    return row;
  }

  function draw() {
    const rows = groups.flatMap((group) => [
      () => makeGroupRow(group),
      ...(group.isOpen ? listMembers(group.members, innerColumn) : []),
    ]);
    byId("remarks").replaceChildren(...rows.slice(0, shown).map((make) => make()));
    byId("more").hidden = rows.length <= shown;
  }

  function filter() {
    const [grouping, pass, outcome, text] = controls.map((input) => input.value);
    const words = text.toLowerCase().split(/\s+/);
    const matches = remarks.filter((remark) => matchesFilters(remark, pass, outcome, words));
    const columns = grouping.split(" ");
    const listed = listGroups(matches, columns[0]);
    const isOpen = matches.length <= FEW_MATCHES || listed.length === 1;
    groups = listed.map(([title, members]) => ({ title, members, isOpen }));
    [innerColumn, shown] = [columns[1], ROWS_AT_A_TIME];
    byId("count").textContent = `${formatCount(matches.length)} of ${formatCount(remarks.length)} match`;
    draw();
  }

  for (const input of controls) input.oninput = filter;
  byId("more").onclick = () => {
    shown += ROWS_AT_A_TIME;
    draw();
  };
  for (const node of [byId("rewrites"), ...controls]) node.hidden = !remarks.length;
  for (const [pass, members] of listGroups(remarks, "pass"))
    byId("pass").append(new Option(`${pass} (${formatCount(members.length)})`, pass));
  filter();
}
