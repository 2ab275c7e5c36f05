// RUN: graph-opt %s --graph-erase-dead-ops --graph-hoist-phases | FileCheck %s --implicit-check-not=arith.muli

// A check of the arguments precedes every launch. One of a result follows that.
// CHECK:      graph_rt.check %arg1, "early"
// CHECK-NEXT: graph_rt.call next_seed
// CHECK-NEXT: tensor.extract
// CHECK-NEXT: arith.trunci
// CHECK-NEXT: graph_rt.check %{{.*}}, "late"
// CHECK-NEXT: graph_rt.call rank
!t = tensor<i64>
func.func @main(%out: !t, %holds: i1) -> !t {
  %seed = graph_rt.call next_seed outs(%out : !t) -> !t
  %rank = graph_rt.call rank outs(%out : !t) -> !t
  %number = tensor.extract %seed[] : !t
  %dead = arith.muli %number, %number : i64
  %odd = arith.trunci %number : i64 to i1
  graph_rt.check %odd, "late"()
  graph_rt.check %holds, "early"()
  return %rank : !t
}
