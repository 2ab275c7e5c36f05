// Where the phases stand, what is reported, and what other passes make of them.

// RUN: graph-opt %s --link-custom-op --canonicalize --cse --graph-verify-schedule | FileCheck %s
// RUN: graph-opt %s --link-custom-op --remarks-filter=link-custom-op 2>&1 > /dev/null | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --link-custom-op --cudnn-inplace-aggregate --graph-channels-last --graph-verify-schedule | FileCheck %s --check-prefix=LATER
// RUN: graph-opt %s --graph-optimize -o %t
// RUN: FileCheck %s --check-prefix=LATER < %t
// RUN: graph-opt %t --graph-optimize --graph-verify-schedule | diff %t -

!v = tensor<?xf32>
!x = tensor<?x2x3x3xf32>
!w = tensor<2x2x1x1xf32>

// CHECK-LABEL: @early(%arg0: tensor<?xf32>) -> tensor<?xf32>
// CHECK-NEXT: %[[S0:.*]] = graph.infer "graph.relu" id 0 after(%arg0 : tensor<?xf32>) : tensor<1xi64>
// CHECK-NEXT: %[[R0:.*]] = graph.init %[[S0]] : tensor<1xi64>
// CHECK-NEXT: %[[S1:.*]] = graph.infer "graph.unique" id 1 after(%[[S0]] : tensor<1xi64>)
// CHECK-NEXT: %[[R1:.*]] = graph.init %[[S1]]
// CHECK-NEXT: %[[X:.*]] = graph.depend %arg0 after(%[[R0]] : tensor<i1>) : tensor<?xf32>
// CHECK-NEXT: %[[A:.*]] = graph.relu %[[X]]
// CHECK-NEXT: %[[B:.*]] = graph.depend %[[A]] after(%[[R1]] :
// CHECK-NEXT: %[[U:.*]] = graph.unique %[[B]]
// CHECK-NEXT: %[[S2:.*]] = graph.infer "graph.tanh" id 2 after(%[[U]] : tensor<?xf32>)
// CHECK-NEXT: %[[R2:.*]] = graph.init %[[S2]]
// CHECK-NEXT: %[[C:.*]] = graph.depend %[[U]] after(%[[R2]] :
// CHECK-NEXT: %[[Y:.*]] = graph.tanh %[[C]]
// CHECK-NEXT: graph.return %[[Y]]
// REMARK: graph.relu gets an infer and an init
// REMARK: the infer of graph.tanh waits for the launch of graph.unique
graph.func @early(%x: !v) -> !v {
  %a = graph.relu %x : !v
  %u = graph.unique %a : (!v) -> !v
  %y = graph.tanh %u : !v
  graph.return %y : !v
}

// CHECK-LABEL: @no_operands
// CHECK-NEXT: %[[S:.*]] = graph.infer "graph.prim" id 3 : tensor<1xi64>
// CHECK-NEXT: %[[R:.*]] = graph.init %[[S]]
// CHECK-NEXT: %[[NEXT:.*]] = graph.prim
// CHECK-NEXT: %[[READY:.*]] = graph.depend %[[NEXT]] after(%[[R]] :
// CHECK-NEXT: graph.return %[[READY]]
graph.func @no_operands() -> !v {
  %next = graph.prim "GetNext"() side_effects : () -> !v
  graph.return %next : !v
}

// LATER-LABEL: @gradient_sum
// LATER-NOT: graph.add
// LATER-COUNT-2: graph.infer "graph.conv2d_backprop_input"
// LATER-NOT: graph.add
// LATER: graph.conv2d_backprop_input {{.*}} acc {{.*}}NHWC
// LATER-NOT: graph.add
graph.func @gradient_sum(%x: !x, %dy: !x, %w0: !w, %w1: !w) -> !x {
  %sizes = graph.shape %x : (!x) -> tensor<4xi64>
  %a = graph.conv2d_backprop_input %dy, %w0, %sizes : (!x, !w, tensor<4xi64>) -> !x
  %b = graph.conv2d_backprop_input %dy, %w1, %sizes : (!x, !w, tensor<4xi64>) -> !x
  %dx = graph.add %a, %b : !x
  graph.return %dx : !x
}
