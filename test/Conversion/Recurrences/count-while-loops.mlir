// RUN: graph-opt %s --graph-count-while-loops | FileCheck %s --implicit-check-not=scf.while
// RUN: graph-run %s | FileCheck %s --check-prefix=RESULT
// RUN: graph-run %s --check=graph-optimize --check-target=reference

// The condition's region runs once more than the body, and hands on other types.
// CHECK: graph.mul
// CHECK: scf.for
// CHECK: scf.for
// CHECK: scf.if
// CHECK: graph.add
// CHECK: graph.mul
// RESULT: 3070
!t = tensor<i64>
func.func @main() -> !t {
  %two = graph.constant dense<2> : !t
  %one = graph.constant dense<1> : !t
  %limit = graph.constant dense<3000> : !t
  %last:2 = scf.while (%x = %two) : (!t) -> (!t, !t) {
    %double = graph.mul %x, %two : !t
    %below = graph.compare lt %double, %limit : (!t, !t) -> tensor<i1>
    %more = tensor.extract %below[] : tensor<i1>
    scf.condition(%more) %double, %one : !t, !t
  } do {
  ^bb0(%y: !t, %step: !t):
    %next = graph.add %y, %step : !t
    scf.yield %next : !t
  }
  return %last#0 : !t
}
