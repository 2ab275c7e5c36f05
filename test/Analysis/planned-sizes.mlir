// At one FLOP a second, and with memory free, the time of a function is its FLOPs.
// DEFINE: %{entry} =
// DEFINE: %{simulate} = graph-opt %s -o /dev/null '--graph-simulate=trace=- entry=%{entry} compute-rate=1 memory-bandwidth=1e30' \
// DEFINE:   | %python -m json.tool | FileCheck %s --check-prefix=%{entry}

!x = tensor<?x4xf32>
!w = tensor<4x4xf32>

// A row takes 32 FLOPs and 16 bytes.
// REDEFINE: %{entry} = unplanned
// RUN: %{simulate}
// unplanned: "compute": 32,
graph.func @unplanned(%x: !x, %w: !w) -> !x {
  %y = graph.matmul %x, %w : (!x, !w) -> !x
  graph.return %y : !x
}

// The mark of one argument serves all dimensions of its name.
// REDEFINE: %{entry} = named
// RUN: %{simulate}
// named-DAG: "compute": 640,
// named-DAG: "peak{{.*}}": 640
graph.func @named(%x: !x {graph.dims = ["rows", ""]},
                  %z: !x {graph.dims = ["rows", ""], graph.planned = array<i64: 10, 4>},
                  %w: !w) -> !x {
  %both = graph.concat %x, %x axis 0 : (!x, !x) -> !x
  %y = graph.matmul %both, %w : (!x, !w) -> !x
  graph.return %y : !x
}

// Rows that are passed as data, through a call, a tuple and a closure.
// REDEFINE: %{entry} = through
// RUN: %{simulate}
// through: "compute": 480,
!back = !graph.closure<(!w) -> !x>
!pair = tuple<!x, !back>
graph.func private @back(%h: !x, %w: !w) -> !x {
  %y = graph.matmul %h, %w : (!x, !w) -> !x
  graph.return %y : !x
}
graph.func private @cell(%sizes: tensor<2xi64>) -> !pair attributes {no_inline} {
  %one = graph.constant dense<1.0> : tensor<f32>
  %h = graph.broadcast_to %one, %sizes : (tensor<f32>, tensor<2xi64>) -> !x
  %back = graph.partial @back(%h) : (!x) -> !back
  %pair = graph.make_tuple %h, %back : !pair
  graph.return %pair : !pair
}
graph.func @through(%x: !x {graph.planned = array<i64: 5, 4>}, %w: !w) -> (!x, !x, !x) {
  %sizes = graph.shape %x : (!x) -> tensor<2xi64>
  %pair = graph.call @cell(%sizes) : (tensor<2xi64>) -> !pair
  %h = graph.tuple_get_item %pair[0] : !pair
  %back = graph.tuple_get_item %pair[1] : !pair
  %y = graph.apply %back(%w) : (!w) -> !x
  %a = graph.matmul %h, %w : (!x, !w) -> !x
  %b = graph.matmul %y, %w : (!x, !w) -> !x
  graph.return %y, %a, %b : !x, !x, !x
}
