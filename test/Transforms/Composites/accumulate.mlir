// --graph-optimize expands first, so products inside composites accumulate.

// RUN: graph-opt %s --graph-optimize | FileCheck %s
// RUN: %if cpu %{ graph-run %s --check=graph-optimize %}

!t = tensor<2x4x8xf32>
!sums = tensor<2x4xf32>

// CHECK-COUNT-2: graph.matmul {{.*}} acc
// CHECK-NOT: graph.add_n
graph.func @main(%x: !t, %dy: !t) -> !t {
  %y, %sums = graph.attention %x, %x, %x causal : (!t, !t, !t) -> (!t, !sums)
  %dq, %dk, %dv = graph.attention_grad %dy, %x, %x, %x, %y, %sums causal
      : (!t, !t, !t, !t, !t, !sums) -> (!t, !t, !t)
  %dx = graph.add_n %dq, %dk, %dv : !t
  graph.return %dx : !t
}
