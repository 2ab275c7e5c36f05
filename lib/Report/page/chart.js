// Draws lanes of events and the memory curve over one axis of time.

const GUTTER = 118;
const AXIS_HEIGHT = 22;
const LANE_GAP = 6;
const MEMORY_HEIGHT = 110;
const MOST_CALL_LANES = 4;

/** One lane for each depth of call. `events` is sorted by beginning. */
function stackCalls(events) {
  const lanes = [];
  const open = [];
  for (const call of events.filter((event) => event.kind === "call")) {
    const middle = (call.begin + call.end) / 2;
    while (open.length && open.at(-1).end <= middle) open.pop();
    (lanes[open.length] ??= []).push(call);
    open.push(call);
  }
  return lanes.slice(0, MOST_CALL_LANES);
}

/** A blocking collective both fills the link and leaves the rank idle. */
function makeLanesOfRank(events, title) {
  const ofKinds = (...kinds) => events.filter((event) => kinds.includes(event.kind));
  return [
    ...stackCalls(events).map((calls, depth) => ({
      label: depth ? "" : "Closed calls",
      height: 20,
      events: calls,
      colourOf: () => "call",
    })),
    {
      label: title,
      height: 40,
      events: ofKinds("kernel", "wait", "blocking"),
      colourOf: (event) => (event.kind === "kernel" ? "kernel" : "exposed"),
    },
    {
      label: "Communication",
      height: 40,
      events: ofKinds("transfer", "blocking"),
      colourOf: (event) => event.role,
    },
  ];
}

function makeLanes(events) {
  const ranks = [...new Set(events.map((event) => event.rank))];
  const lanes = ranks.flatMap((rank) =>
    makeLanesOfRank(
      events.filter((event) => event.rank === rank),
      ranks.length > 1 ? `Rank ${rank}` : "Compute",
    ),
  );
  let top = AXIS_HEIGHT;
  for (const lane of lanes) {
    lane.top = top;
    top += lane.height + LANE_GAP;
  }
  return lanes;
}

class Chart {
  constructor(canvas, { events, memory, totals }) {
    Object.assign(this, { canvas, memory, totals });
    this.context = canvas.getContext("2d");
    this.lanes = makeLanes(events);
    this.memoryTop = this.lanes.at(-1).top + this.lanes.at(-1).height + 2 * LANE_GAP;
    this.height = this.memoryTop + MEMORY_HEIGHT;
    canvas.style.height = `${this.height}px`;
    this.begin = 0;
    this.span = totals.step;
    this.selected = null;
  }

  get plotWidth() {
    return Math.max(this.width - GUTTER, 1);
  }
  toX(time) {
    return GUTTER + ((time - this.begin) / this.span) * this.plotWidth;
  }
  toTime(x) {
    return this.begin + ((x - GUTTER) / this.plotWidth) * this.span;
  }
  /** The part of [begin, end] that is in view, in pixels. */
  toExtent(begin, end) {
    return [Math.max(this.toX(begin), GUTTER), Math.min(this.toX(end), this.width)];
  }

  /** Keeps the view inside the step. */
  show(begin, span) {
    this.span = this.limitSpan(span);
    this.begin = Math.max(Math.min(begin, this.totals.step - this.span), 0);
    this.redraw();
  }
  limitSpan(span) {
    return Math.min(Math.max(span, this.totals.step * 1e-9), this.totals.step);
  }
  zoom(factor, time = this.begin + this.span / 2) {
    const span = this.limitSpan(this.span * factor);
    this.show(time - ((time - this.begin) * span) / this.span, span);
  }

  /** The lane at a point, and its nearest event within a few pixels. */
  find(x, y) {
    const lane = this.lanes.find(({ top, height }) => y >= top && y <= top + height);
    if (!lane || x < GUTTER) return null;
    const time = this.toTime(x);
    let found = null;
    let least = this.toTime(x + 3) - time;
    for (const [index, event] of lane.events.entries()) {
      const distance = Math.max(event.begin - time, time - event.end, 0);
      if (distance <= least) [found, least] = [{ lane, index, event }, distance];
    }
    return found;
  }

  getBytesAt(time) {
    return this.memory.findLast((sample) => sample.time <= time)?.bytes ?? 0;
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { canvas, context } = this;
    this.frame = 0;
    this.width = canvas.clientWidth;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    this.style = getComputedStyle(canvas);
    this.colours = {};
    this.drawAxis();
    for (const lane of this.lanes) this.drawLane(lane);
    this.drawMemory();
    if (this.selected) this.drawSelection();
  }

  setColour(name) {
    this.colours[name] ??= this.style.getPropertyValue(`--${name}`);
    this.context.fillStyle = this.context.strokeStyle = this.colours[name];
  }
  fill(colour, ...rectangle) {
    this.setColour(colour);
    this.context.fillRect(...rectangle);
  }
  write(colour, text, x, y) {
    this.setColour(colour);
    this.context.fillText(text, x, y);
  }

  drawAxis() {
    const rough = (this.span * 110) / this.plotWidth;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    const end = this.begin + this.span;
    const digits = Math.max(Math.ceil(Math.log10(end / step)) + 1, 3);
    for (let tick = Math.ceil(this.begin / step); tick * step < end; ++tick) {
      const x = Math.round(this.toX(tick * step));
      const label = formatTime(tick * step, digits);
      this.fill("line", x, 2, 1, this.height);
      if (x + 5 + this.context.measureText(label).width < this.width)
        this.write("muted", label, x + 5, 10);
    }
  }

  /** A column that several events share takes the colour that has most of it. */
  drawLane(lane) {
    const { top, height } = lane;
    this.write("text", lane.label, 0, top + height / 2);
    this.fill("lane", GUTTER, top, this.plotWidth, height);
    const columns = new Map();
    for (const event of lane.events) {
      const [left, right] = this.toExtent(event.begin, event.end);
      if (right < left) continue;
      const colour = event.isDimmed ? "line" : lane.colourOf(event);
      if (right - left >= 2) {
        this.drawEvent(event, colour, left, right - left, lane);
        continue;
      }
      for (let x = Math.floor(left); x <= right; ++x) {
        if (!columns.has(x)) columns.set(x, {});
        const shares = columns.get(x);
        const share = Math.min(right, x + 1) - Math.max(left, x);
        shares[colour] = event.isDimmed ? -1 : (shares[colour] ?? 0) + share;
      }
    }
    for (const [x, shares] of columns) {
      const most = Object.keys(shares).reduce((a, b) => (shares[b] > shares[a] ? b : a));
      this.fill(most, x, top, 1, height);
    }
  }

  drawEvent(event, colour, left, width, { top, height }) {
    const { context } = this;
    // Only a wide event can spare a pixel to set it off from the next.
    const [x, end] = [Math.round(left), Math.round(left + width) - (width > 8)];
    this.fill(colour, x, top, end - x, height);
    if (width < 36) return;
    context.save();
    context.beginPath();
    context.rect(left, top, width - 4, height);
    context.clip();
    const label = event.name.replace(/^graph\./, "").slice(0, 200);
    this.write(event.isDimmed ? "muted" : "ink", label, left + 4, top + height / 2);
    context.restore();
  }

  /** Each column shows the most that is held during it, so no peak is lost. */
  drawMemory() {
    const { memory, memoryTop, totals } = this;
    this.write("text", "Memory", 0, memoryTop + MEMORY_HEIGHT / 2);
    this.write("muted", formatBytes(totals.peakBytes), 0, memoryTop + 7);
    this.write("muted", "0", 0, memoryTop + MEMORY_HEIGHT - 7);
    this.fill("lane", GUTTER, memoryTop, this.plotWidth, MEMORY_HEIGHT);
    let next = 0;
    let held = 0;
    const advanceTo = (time) => {
      let most = held;
      for (; next < memory.length && memory[next].time <= time; ++next)
        most = Math.max(most, (held = memory[next].bytes));
      return most;
    };
    advanceTo(this.begin);
    for (let x = GUTTER; x < this.width; ++x) {
      const share = advanceTo(this.toTime(x + 1)) / Math.max(totals.peakBytes, 1);
      this.fill("memory", x, this.height, 1, -Math.min(share, 1) * MEMORY_HEIGHT);
    }
  }

  drawSelection() {
    const { lane, event } = this.selected;
    const [left, right] = this.toExtent(event.begin, event.end);
    if (right < left) return;
    this.setColour("text");
    this.context.lineWidth = 2;
    this.context.strokeRect(left, lane.top, Math.max(right - left, 1), lane.height);
  }
}
