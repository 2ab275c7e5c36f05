// At one FLOP a second, and with memory free, the time of a function is its FLOPs.
// DEFINE: %{entry} =
// DEFINE: %{simulate} = graph-opt %s -o /dev/null '--graph-simulate=trace=- entry=%{entry} compute-rate=1 memory-bandwidth=1e30' \
// DEFINE:   | %python -m json.tool | FileCheck %s --check-prefix=%{entry}

!q = tensor<2x5x4xf32>
!rows = tensor<2x5xf32>

// Two products of 2 * 2 * 5 * 5 * 4.
// REDEFINE: %{entry} = attention
// RUN: %{simulate}
// attention: "compute": 800,
graph.func @attention(%q: !q) -> !q {
  %y, %rows = graph.attention %q, %q, %q causal : (!q, !q, !q) -> (!q, !rows)
  graph.return %y : !q
}

// Five of them.
// REDEFINE: %{entry} = gradient
// RUN: %{simulate}
// gradient: "compute": 2000,
graph.func @gradient(%q: !q, %rows: !rows) -> !q {
  %d:3 = graph.attention_grad %q, %q, %q, %q, %q, %rows : (!q, !q, !q, !q, !q, !rows) -> (!q, !q, !q)
  graph.return %d#0 : !q
}

!x = tensor<1x2x3x3x3xf32>
!w = tensor<5x2x2x2x2xf32>
!y = tensor<1x5x2x2x2xf32>

// Each pass makes 40 sums of 16 products.
// REDEFINE: %{entry} = volume
// RUN: %{simulate}
// volume: "compute": 3840,
graph.func @volume(%x: !x, %w: !w, %sizes: tensor<5xi64>) -> (!x, !w) {
  %y = graph.conv3d %x, %w : (!x, !w) -> !y
  %dx = graph.conv3d_backprop_input %y, %w, %sizes : (!y, !w, tensor<5xi64>) -> !x
  %dw = graph.conv3d_backprop_filter %y, %x, %sizes : (!y, !x, tensor<5xi64>) -> !w
  graph.return %dx, %dw : !x, !w
}
