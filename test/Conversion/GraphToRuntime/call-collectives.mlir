// RUN: graph-opt %s --graph-infer-sizes --graph-call-collectives | FileCheck %s

// CHECK:      %[[ROWS:.*]] = tensor.dim %arg0
// CHECK:      %[[OUT:.*]] = tensor.empty(%[[ROWS]]) : tensor<?x2xf32>
// CHECK-NEXT: %[[STARTED:.*]] = graph_rt.call reduce_scatter<op = 0, start = true, groups = [0, 1, 2, 3],
// CHECK-SAME:   group_count = 2, group_size = 2, reduction = max, axis = 1,
// CHECK-SAME:   outs(%[[OUT]] :
// CHECK:      %[[Y:.*]] = graph_rt.call wait<op = 0> ins(%arg0 : {{.*}}) outs(%[[STARTED]] :
// CHECK:      graph_rt.sizes %[[Y]] [%[[ROWS]], 2]
!y = tensor<?x2xf32>
func.func @main(%x: tensor<?x4xf32>) -> !y {
  %started = graph.reduce_scatter start %x groups [[0, 1], [2, 3]] axis -1 reduction max : (tensor<?x4xf32>) -> !y
  %y = graph.wait %started : !y
  return %y : !y
}
