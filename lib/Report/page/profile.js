// The measured times of ops and layers beside their bounds.

function describeLimits({ peaks, bandwidth, seconds, bound, arithmetic, unbounded }) {
  const rates = Object.entries(peaks).map(([type, peak]) => `${formatRate(peak, "FLOP")} in ${type}`);
  rates.push(`${formatRate(bandwidth, "B")} of memory bandwidth`);
  const bounded = seconds - unbounded;
  const parts = [`The ops took ${formatTime(seconds)} on a machine that reaches ${rates.join(", ")}.`];
  if (bounded > 0)
    parts.push(
      `That is ${formatShare(bound, bounded)} of the roofline,`,
      `and ${formatShare(arithmetic, bounded)} of peak.`,
    );
  if (unbounded > 0) parts.push(`Of the time, ${formatTime(unbounded)} has no bound, and is left out.`);
  return parts.join(" ");
}

function showProfile(profile, strings) {
  byId("profile").hidden = false;
  byId("limits").textContent = describeLimits(profile);
  const show = () => {
    const rows = readTable(profile[byId("profile-by").value], strings);
    const makeRow = ({ name, calls, seconds, bound }) => {
      const lost = (seconds < bound ? "−" : "") + formatTime(Math.abs(seconds - bound));
      const cells = [lost, formatTime(seconds), formatTime(bound), formatCount(calls)];
      const numbers = cells.map((text) => element("td", "number", text));
      return element("tr", "", element("td", "text", name || "No layer"), ...numbers);
    };
    byId("measured").replaceChildren(...rows.map(makeRow));
  };
  byId("profile-by").addEventListener("change", show);
  show();
}
