!x = tensor<8x4xf32>
!w = tensor<4x4xf32>
graph.func @main(%w: !w loc("größe.weight"), %v: !w loc("層.weight"), %x: !x {graph.batch} loc("x"))
    -> (!x, !w {graph.gradient_of = 1}) attributes {graph.parameters = 2} {
  %h = graph.matmul %x, %w : (!x, !w) -> !x loc("größe")
  %sums = graph.cumsum %h axis 1 : (!x) -> !x loc("größe")
  %y = graph.matmul %sums, %v : (!x, !w) -> !x loc("層")
  %again = graph.depend %h after(%y : !x) {graph.recompute} : !x
  %dv = graph.matmul %again, %y transpose_a : (!x, !x) -> !w
  graph.return %y, %dv : !x, !w
}
