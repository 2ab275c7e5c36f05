// RUN: graph-opt %s --split-input-file --verify-diagnostics --convert-graph-to-dnnl --graph-verify-schedule | FileCheck %s

!t = tensor<8x8xf32>

// The operand is not written over before the wait, though nothing reads it
// after the product, and the product stays between the two.
// CHECK-LABEL: func.func @keeps_operand
// CHECK:       graph_rt.call all_reduce<{{.*}}start = true{{.*}} ins(%[[X:[a-z0-9_]+]] : {{.*}}) outs(%[[Y:[a-z0-9_]+]] :
// CHECK:       memref.copy %[[X]], %[[ACC:[a-z0-9_]+]]
// CHECK:       graph_rt.call dnnl{{.*}} outs(%[[ACC]] :
// CHECK:       graph_rt.call wait<op = 0> ins(%[[X]] : {{.*}}) outs(%[[Y]] :
graph.func @keeps_operand(%a: !t) -> (!t, !t) {
  %x = graph.relu %a : !t
  %flight = graph.all_reduce start %x groups [[0, 1]] : (!t) -> !t
  %sum = "graph.matmul"(%a, %a, %x) : (!t, !t, !t) -> !t
  %y = graph.wait %flight : !t
  graph.return %y, %sum : !t, !t
}

// Only the kernel from before the start may fuse with the reader of the wait.
// CHECK-LABEL: func.func @keeps_hidden_work
// CHECK-NOT:   linalg.generic
// CHECK:       graph_rt.call all_reduce<
// CHECK:       math.exp
// CHECK:       graph_rt.call wait<
// CHECK:       linalg.generic
// CHECK-NOT:   linalg.generic
// CHECK:       math.tanh
// CHECK-NOT:   linalg.generic
graph.func @keeps_hidden_work(%a: !t) -> !t {
  %early = graph.tanh %a : !t
  %flight = graph.all_reduce start %a groups [[0, 1]] : (!t) -> !t
  %hidden = graph.exp %a : !t
  %y = graph.wait %flight : !t
  %sum = graph.add_n %early, %hidden, %y : !t
  graph.return %sum : !t
}

// -----

graph.func @no_wait(%x: tensor<?xf32>) {
  // expected-error @+1 {{'graph.all_gather' op is started, but has no 'graph.wait'}}
  %flight = graph.all_gather start %x groups [[0, 1]] : (tensor<?xf32>) -> tensor<?xf32>
  graph.return
}
