"""The page of --graph-report: its data always, and in a browser if there is one."""

import json
import subprocess
from html.parser import HTMLParser

import pytest
from browser import CHROMIUM, TROUBLE, Browser
from checkout import GRAPH_OPT

import graph_opt

MACHINE = "compute-rate=1e9 link-bandwidth=1e8 link-latency=0"
PASSES = f"begin-end-overlap-inline,overlap-collectives{{{MACHINE}}}"
NAME = b"</script><!--<img src=x onerror=alert(1)>\"'&amp;\\%DATA%\0\xc3\xa9\xff"
SHOWN = NAME.decode(errors="replace")


def step(trips=4, name=b"cell"):
    """`name` is that of the cell, a location and its file."""
    quoted = '"' + "".join(f"\\{byte:02X}" for byte in name) + '"'
    return f"""
    !t = tensor<32x32xf32>
    !shard = tensor<16x32xf32>
    !back = !graph.closure<(!t) -> (!t, !t)>
    module attributes {{graph.devices = 2}} {{
      graph.func private @grad(%x: !t, %v: !t, %dy: !t) -> (!t, !t) {{
        %dv = graph.matmul %x, %dy transpose_a : (!t, !t) -> !t
        %dx = graph.matmul %dy, %v transpose_b : (!t, !t) -> !t
        graph.return %dx, %dv : !t, !t
      }}
      graph.func private @{quoted}(%x: !t, %v: !t) -> (!t, !back)
          attributes {{no_inline}} {{
        %h = graph.matmul %x, %x : (!t, !t) -> !t loc({quoted}({quoted}:1:2))
        %y = graph.matmul %h, %v : (!t, !t) -> !t
        %back = graph.partial @grad(%h, %v) : (!t, !t) -> !back
        graph.return %y, %back : !t, !back
      }}
      graph.func @main(%x: !t, %part: !shard) -> (!t, !shard) {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %end = arith.constant {trips} : index
        %v = graph.all_gather %part groups [[0, 1]] : (!shard) -> !t
        %out:2 = scf.for %i = %c0 to %end step %c1
            iter_args(%h = %x, %sum = %x) -> (!t, !t) {{
          %y, %back = graph.call @{quoted}(%h, %v) : (!t, !t) -> (!t, !back)
              loc({quoted})
          %dx, %dv = graph.apply %back(%y) : (!t) -> (!t, !t)
          %more = graph.add %sum, %dv : !t
          scf.yield %dx, %more : !t, !t
        }}
        %own = graph.reduce_scatter %out#1 groups [[0, 1]] : (!t) -> !shard
        graph.return %out#0, %own : !t, !shard
      }}
    }}"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.data = [], None
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.tags and self.tags[-1][1].get("id") == "data" and not self.data:
            self.data = json.loads(text)

    def _read(self, table):
        count, strings = len(table["texts"]), self.data["strings"]
        columns = table["texts"] + table["numbers"]
        rows = ([strings[i] for i in r[:count]] + r[count:] for r in table["rows"])
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def get_remarks(self):
        return self._read(self.data["remarks"])

    def get_events(self):
        return self._read(self.data["simulation"]["events"])


def write_report(path, text, passes=PASSES, options=MACHINE):
    module = graph_opt.Module.parse(text)
    report = f"graph-report{{file={path} {options}}}"
    module.run_passes(f"{passes},{report}" if passes else report)
    return Page(path)


def test_page_agrees_with_the_trace(tmp_path):
    trace = tmp_path / "trace.json"
    passes = f"{PASSES},graph-simulate{{trace={trace} {MACHINE}}}"
    page = write_report(tmp_path / "page.html", step(name=NAME), passes)
    trace = json.loads(trace.read_text(encoding="utf-8"))

    spans = [event for event in trace["traceEvents"] if event["ph"] == "X"]
    events = page.get_events()
    assert [(e["name"], e["kind"], e["location"]) for e in events] == [
        (span["name"], span["cat"], span["args"].get("location", "")) for span in spans
    ]
    assert [1e6 * e["begin"] for e in events] == pytest.approx([s["ts"] for s in spans])
    assert f"@{SHOWN}" in {event["name"] for event in events}
    assert f"{SHOWN} at {SHOWN}:1:2" in {event["location"] for event in events}

    totals = page.data["simulation"]["totals"]
    assert totals["step"] == trace["otherData"]["step"]
    assert totals["compute"] == pytest.approx(4 * 4 * 2 * 32**3 / 1e9, rel=1e-3)
    roles = {role["name"]: (role["time"], role["exposed"]) for role in totals["roles"]}
    assert roles["weights"] == roles["gradients"] == (pytest.approx(2048 / 1e8), 0)
    held = [size for _, size in page.data["simulation"]["memory"]["rows"]]
    assert max(held) == totals["peakBytes"] > 0


def test_names_add_no_markup_and_the_page_loads_nothing(tmp_path):
    plain = write_report(tmp_path / "plain.html", step())
    hostile = write_report(tmp_path / "hostile.html", step(name=NAME))
    assert hostile.tags == plain.tags
    assert not any({"src", "href"} & set(attributes) for _, attributes in plain.tags)
    opened = [r for r in hostile.get_remarks() if r["location"] == SHOWN]
    assert len(opened) == 2 and all(f"@{SHOWN} " in r["reason"] for r in opened)


@pytest.mark.parametrize("shown", ["", "overlap-collectives", ".*"])
def test_page_has_every_remark_whatever_is_printed(tmp_path, shown):
    path = tmp_path / "page.html"
    pipeline = f"builtin.module({PASSES},graph-report{{file={path}}})"
    command = [GRAPH_OPT, f"--pass-pipeline={pipeline}"]
    command += [f"--remarks-filter={shown}"] if shown else []
    done = subprocess.run(command, input=step(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    remarks = Page(path).get_remarks()
    from_python = write_report(tmp_path / "python.html", step()).get_remarks()
    assert [r["reason"] for r in remarks] == [r["reason"] for r in from_python]
    assert len({remark["pass"] for remark in remarks}) == 2
    printed = [r for r in remarks if shown in (r["pass"], ".*")]
    assert done.stderr.count("| Category:") == len(printed)
    assert all(remark["reason"] in done.stderr for remark in printed)


def test_each_report_has_the_remarks_before_it(tmp_path):
    early, middle, late, apart = (tmp_path / f"{name}.html" for name in "abcd")
    module = graph_opt.Module.parse(step())
    module.run_passes(
        f"graph-report{{file={early}}},begin-end-overlap-inline,"
        f"graph-report{{file={middle}}},overlap-collectives,graph-report{{file={late}}}"
    )
    text = str(module)
    module.run_passes(f"graph-report{{file={apart}}}")
    assert str(module) == text
    pages = [Page(path) for path in (early, middle, late, apart)]
    assert [len({r["pass"] for r in p.get_remarks()}) for p in pages] == [0, 1, 2, 0]
    assert [bool(p.data["remarksNotice"]) for p in pages] == [True, False, False, True]


def test_page_says_why_it_has_no_timeline(tmp_path):
    path = tmp_path / "page.html"
    lowered = write_report(path, step(), f"{PASSES},convert-graph-to-reference")
    assert "before the lowering" in lowered.data["timelineNotice"]
    assert lowered.get_remarks() and "simulation" not in lowered.data
    assert "entry=NAME" in write_report(path, "module {}").data["timelineNotice"]
    renamed = write_report(path, step().replace("@main", "@train"))
    assert renamed.data["simulation"]["entry"] == "train"
    chosen = write_report(path, step(), options="entry=grad")
    assert len(chosen.get_events()) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "needs the option file="),
        ("file={page} entry=absent", "cannot simulate @absent"),
        ("file={page} link-bandwidth=0", "link-bandwidth is 0"),
        ("file={page} machine={page}", "page.html"),
        ("file={page}/inside.html", "cannot write the report .*inside.html"),
    ],
)
def test_failure_keeps_the_old_page(tmp_path, options, message):
    page = tmp_path / "page.html"
    page.write_text("old")
    with pytest.raises(graph_opt.Error, match=message):
        module = graph_opt.Module.parse(step())
        module.run_passes(f"graph-report{{{options.format(page=page)}}}")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("needs chromium")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    """The page must log nothing, and ask for no file but itself."""
    yield chromium
    assert not chromium.find_events(*TROUBLE, "Page.javascriptDialogOpening")
    assert len(chromium.find_events("Network.requestWillBeSent")) == 1


def text_of(browser, identifier):
    return browser.evaluate(f"byId('{identifier}').textContent")


def locate(browser, label, index):
    """The middle of one of a lane's events, in the window."""
    return browser.evaluate(f"""{{
        const lane = chart.lanes.find((lane) => lane.label === "{label}");
        const {{ begin, end }} = lane.events[{index}];
        const corner = chart.canvas.getBoundingClientRect();
        return [corner.x + chart.toX((begin + end) / 2), corner.y + lane.top + 5];
    }}""")


def test_browser_shows_names_as_text(tmp_path, browser):
    write_report(tmp_path / "page.html", step(name=NAME))
    browser.open(tmp_path / "page.html")
    assert "100% hidden" in text_of(browser, "figures")
    assert f"@{SHOWN} " in text_of(browser, "remarks")
    browser.mouse("mouseMoved", *locate(browser, "Compute", 0))
    assert f"{SHOWN} at {SHOWN}:1:2" in text_of(browser, "tooltip")
    browser.click(*locate(browser, "Communication", 0))
    assert "all_gather · transfer · 20.5 µs" in text_of(browser, "selection")
    browser.press("ArrowRight")
    assert "reduce_scatter" in text_of(browser, "selection")
    assert browser.evaluate("document.images.length") == 0


def choose(browser, identifier, value):
    browser.evaluate(f"byId('{identifier}').value = '{value}'")
    browser.evaluate(f"byId('{identifier}').dispatchEvent(new Event('input'))")


def read_rows(browser, kind):
    """The first cell of each row of that class, and its two counts."""
    rows = f"[...document.querySelectorAll('#remarks .{kind}')]"
    cells = browser.evaluate(f"{rows}.map(r => [...r.cells].map(c => c.textContent))")
    return [(row[0], int(row[-3] or 0), int(row[-2] or 0)) for row in cells]


def test_browser_filters_rewrites(tmp_path, browser):
    remarks = write_report(tmp_path / "page.html", step()).get_remarks()
    browser.open(tmp_path / "page.html")

    def count_rewrites(identifier, value):
        choose(browser, identifier, value)
        return sum(made + left for _, made, left in read_rows(browser, "rewrite"))

    assert count_rewrites("pass", "") == len(remarks)
    assert count_rewrites("pass", "begin-end-overlap-inline") == 5
    assert count_rewrites("words", "APPLICATION @grad") == 2
    assert count_rewrites("outcome", "declined") == 0


def sums(names):
    """A sum of two products at each location, and a parameter of the layer fc2."""
    body = "".join(
        f"""
        %a{i} = graph.matmul %s{i}, %w : (!t, !t) -> !t loc("{name}")
        %b{i} = graph.matmul %w, %s{i} : (!t, !t) -> !t loc("{name}")
        %s{i + 1} = graph.add %a{i}, %b{i} : !t loc("{name}")"""
        for i, name in enumerate(names)
    )
    return f"""!t = tensor<4x4xf32>
    graph.func @main(%s0: !t, %w: !t loc("fc2.weight")) -> !t {{{body}
      graph.return %s{len(names)} : !t
    }}"""


def test_browser_groups_rewrites_by_layer_and_pass(tmp_path, browser):
    names = ["fc10"] * 300 + ["fc2", "fc2 (backward)", "fc2.weight", "net/a-B/Add-op1"]
    aggregate = "cudnn-inplace-aggregate"
    write_report(tmp_path / "page.html", sums(names), aggregate)
    browser.open(tmp_path / "page.html")
    layers = [("fc2", 3, 0), ("fc10", 300, 0), ("net/a-B", 1, 0)]
    assert read_rows(browser, "group") == layers
    assert read_rows(browser, "rewrite") == []

    browser.evaluate("byId('remarks').rows[1].querySelector('button').click()")
    assert read_rows(browser, "subgroup") == [(aggregate, 300, 0)]
    assert read_rows(browser, "rewrite") == [("Group", 300, 0)]
    choose(browser, "grouping", "pass layer")
    assert read_rows(browser, "group") == [(aggregate, 304, 0)]
    assert read_rows(browser, "subgroup") == layers


def test_browser_shows_many_groups_in_parts(tmp_path, browser):
    names = [f"fc{i}" for i in range(250)]
    write_report(tmp_path / "page.html", sums(names), "cudnn-inplace-aggregate")
    browser.open(tmp_path / "page.html")
    assert len(read_rows(browser, "group")) == 200
    browser.evaluate("byId('more').click()")
    assert [name for name, *_ in read_rows(browser, "group")] == names
    assert browser.evaluate("byId('more').hidden")


def test_browser_zooms_and_pans_through_20000_events(tmp_path, browser):
    assert len(write_report(tmp_path / "page.html", step(3000)).get_events()) > 20_000
    browser.open(tmp_path / "page.html")
    x, y = map(round, locate(browser, "Compute", 7000))
    where = f"chart.toTime({x} - chart.canvas.getBoundingClientRect().x)"
    whole, time = browser.evaluate(f"[chart.span, {where}]")
    browser.mouse("mouseWheel", x, y, deltaX=0, deltaY=-2000)
    span, under_pointer = browser.evaluate(f"[chart.span, {where}]")
    assert span < whole / 100 and under_pointer == pytest.approx(time, abs=span / 100)

    browser.mouse("mousePressed", x, y, button="left", clickCount=1)
    for action in ("mouseMoved", "mouseReleased"):
        browser.mouse(action, x - 200, y, button="left")
    assert browser.evaluate(where) > time + span / 10
    browser.click(x, y)
    assert "graph.matmul" in text_of(browser, "selection")
    browser.press("0")
    assert browser.evaluate("[chart.begin, chart.span]") == [0, whole]


def write_profile(path, **changes):
    def row(op, layer, seconds, bound):
        times = {"seconds": seconds, "bound": bound, "arithmetic": bound / 2}
        names = {"op": op, "layer": layer, "tensors": ""}
        return names | times | {"calls": 1, "traffic": bound, "unbounded": 0}

    rows = [row("a", SHOWN, 4, 3), row("b", SHOWN, 3, 1), row("a", "", 1, 1)]
    limits = {"peaks": {"bf16": 8e11}, "bandwidth": 5e10}
    path.write_text(json.dumps({"version": 1, "rows": rows} | limits | changes))
    return f"profile={path}"


def test_browser_shows_a_profile_by_op_and_by_layer(tmp_path, browser):
    options = write_profile(tmp_path / "profile.json")
    write_report(tmp_path / "page.html", step(), options=options)
    browser.open(tmp_path / "page.html")
    cells = "[...byId('measured').rows].map(r => [...r.cells].map(c => c.textContent))"
    assert "62.5% of the roofline, and 31.3% of peak" in text_of(browser, "limits")
    assert browser.evaluate(cells) == [
        ["b", "2 s", "3 s", "1 s", "1"],
        ["a", "1 s", "5 s", "4 s", "2"],
    ]
    browser.evaluate("""{
        byId("profile-by").value = "layers";
        byId("profile-by").dispatchEvent(new Event("change"));
    }""")
    assert [row[:2] for row in browser.evaluate(cells)] == [
        [SHOWN, "3 s"],
        ["No layer", "0"],
    ]


@pytest.mark.parametrize(
    "changes, message",
    [({"version": 2}, '"version": 1'), ({"rows": [{}]}, r"rows\[0\].calls")],
)
def test_a_bad_profile_is_named(changes, message, tmp_path):
    options = write_profile(tmp_path / "profile.json", **changes)
    with pytest.raises(graph_opt.Error, match=f"profile.json.*{message}"):
        write_report(tmp_path / "page.html", step(), options=options)
