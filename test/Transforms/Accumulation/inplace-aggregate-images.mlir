// Groups of convolution, pooling and batch-norm gradients.
// RUN: graph-opt %s --cudnn-inplace-aggregate -o %t
// RUN: FileCheck %s --implicit-check-not=graph.add < %t
// RUN: graph-opt %t --cudnn-inplace-aggregate | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(cudnn-inplace-aggregate)' | diff %t -
// RUN: graph-opt %s --cudnn-inplace-aggregate --remarks-filter=cudnn-inplace-aggregate -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --cudnn-inplace-aggregate=mark-only -o %t.marks
// RUN: graph-opt %t.marks --cudnn-inplace-aggregate=mark-only | diff %t.marks -
// RUN: %python %S/../Inputs/check_entries.py %s cudnn-inplace-aggregate

!x = tensor<1x3x2x2xf32>
!dy = tensor<1x5x2x2xf32>
!w3 = tensor<3x3x1x1xf32>
!w5 = tensor<5x3x1x1xf32>
!c = tensor<3xf32>
!list = tensor<4xi64>

// REMARK: [Passed] Group {{.*}}Function=widest_covers {{.*}}BytesSaved=96{{.*}}graph.conv2d_backprop_input covers, and 2 of 3 addends accumulate
// CHECK-LABEL: @widest_covers
// CHECK: %[[A:.*]] = graph.conv2d_backprop_input %arg2, {{.*}} {graph.inplace_algo = "cover", graph.inplace_group = 0 : i64, graph.inplace_output_index = 0 : i64}
// CHECK-NEXT: %[[B:.*]] = graph.max_pool_grad {{.*}} acc %[[A]] {{.*}} {graph.inplace_algo = "accumulation", graph.inplace_group = 0 : i64
// CHECK-NEXT: %[[C:.*]] = graph.conv2d_backprop_input %arg0, {{.*}} acc %[[B]] {graph.inplace_algo = "accumulation", graph.inplace_group = 0 : i64
// CHECK-NEXT: graph.return %[[C]], %[[C]]
graph.func @widest_covers(%d3: !x, %w3: !w3, %d5: !dy, %w5: !w5) -> (!x, !x) {
  %sizes = graph.constant dense<[1, 3, 2, 2]> : !list
  %pool = graph.max_pool_grad %d3, %d3, %d3 kernel [1, 1] : (!x, !x, !x) -> !x
  %narrow = graph.conv2d_backprop_input %d3, %w3, %sizes : (!x, !w3, !list) -> !x
  %part = graph.add %pool, %narrow : !x
  %wide = graph.conv2d_backprop_input %d5, %w5, %sizes : (!dy, !w5, !list) -> !x
  %sum = graph.add %part, %wide : !x
  graph.return %sum, %sum : !x, !x
}

// CHECK-LABEL: @widest_depends
// CHECK: %[[A:.*]] = graph.conv2d_backprop_input %arg0, {{.*}}"cover", graph.inplace_group = 1
// CHECK-NEXT: graph.depend
// CHECK-NEXT: graph.conv2d_backprop_input {{.*}} acc %[[A]]
graph.func @widest_depends(%d3: !x, %w3: !w3, %d5: !dy, %w5: !w5) -> !x {
  %sizes = graph.constant dense<[1, 3, 2, 2]> : !list
  %narrow = graph.conv2d_backprop_input %d3, %w3, %sizes : (!x, !w3, !list) -> !x
  %later = graph.depend %d5 after(%narrow : !x) : !dy
  %wide = graph.conv2d_backprop_input %later, %w5, %sizes : (!dy, !w5, !list) -> !x
  %sum = graph.add %wide, %narrow : !x
  graph.return %sum : !x
}

// Both read one argument as dy, and both pad asymmetrically.
// CHECK-LABEL: @shared_argument
// CHECK: %[[A:.*]] = graph.conv2d_backprop_input %arg0, %arg1, %{{.*}} pads [1, 0, 0, 1]
// CHECK-NEXT: graph.conv2d_backprop_input %arg0, %arg2, %{{.*}} acc %[[A]] pads [0, 1, 1, 0]
!w = tensor<3x3x2x2xf32>
func.func @shared_argument(%dy: !x, %u: !w, %v: !w) -> !x {
  %sizes = graph.constant dense<[1, 3, 2, 2]> : !list
  %a = graph.conv2d_backprop_input %dy, %u, %sizes pads [1, 0, 0, 1] : (!x, !w, !list) -> !x
  %b = graph.conv2d_backprop_input %dy, %v, %sizes pads [0, 1, 1, 0] : (!x, !w, !list) -> !x
  %sum = graph.add_n %a, %b : !x
  return %sum : !x
}

// A random dy is drawn once.
// CHECK-LABEL: @random_gradient
// CHECK: graph.next_seed
// CHECK-NEXT: %[[DY:.*]] = graph.random_uniform
// CHECK-NEXT: graph.constant
// CHECK-NEXT: %[[A:.*]] = graph.conv2d_backprop_filter %[[DY]], %arg0
// CHECK-NEXT: graph.conv2d_backprop_filter %[[DY]], %arg1, %{{.*}} acc %[[A]]
graph.func @random_gradient(%a: !x, %b: !x) -> !w3 {
  %shape = graph.constant dense<[1, 3, 2, 2]> : !list
  %offset = graph.constant dense<0> : tensor<i64>
  %seed = graph.next_seed : tensor<i64>
  %dy = graph.random_uniform %seed, %offset, %shape : (tensor<i64>, tensor<i64>, !list) -> !x
  %sizes = graph.constant dense<[3, 3, 1, 1]> : !list
  %0 = graph.conv2d_backprop_filter %dy, %a, %sizes : (!x, !x, !list) -> !w3
  %1 = graph.conv2d_backprop_filter %dy, %b, %sizes : (!x, !x, !list) -> !w3
  %sum = graph.add %0, %1 : !w3
  graph.return %sum : !w3
}

// dz covers although it comes second, and its other reader runs first.
// CHECK-LABEL: @dz_covers
// CHECK: , %[[DZ:[a-z_0-9]*]] = graph.batch_norm_grad_with_add_and_activation {{.*}}"cover", {{.*}} graph.inplace_output_index = 3
// CHECK-DAG: graph.sin %[[DZ]]
// CHECK: graph.conv2d_backprop_input {{.*}} acc %[[DZ]]
graph.func @dz_covers(%dy: !x, %x: !x, %w: !w3, %c: !c) -> (!x, !x, !x) {
  %sizes = graph.constant dense<[1, 3, 2, 2]> : !list
  %conv = graph.conv2d_backprop_input %dy, %w, %sizes : (!x, !w3, !list) -> !x
  %dz = graph.relu_grad %dy, %x : !x
  %g:3 = graph.batch_norm_grad %dz, %x, %c, %c, %c : (!x, !x, !c, !c, !c) -> (!x, !c, !c)
  %sum = graph.add %conv, %dz : !x
  %other = graph.sin %dz : !x
  graph.return %sum, %g#0, %other : !x, !x, !x
}

// CHECK-LABEL: @dx_covers
// CHECK: %[[DX:[a-z_0-9]*]], {{.*}} = graph.batch_norm_grad_with_add_and_activation {{.*}} graph.inplace_output_index = 0
// CHECK-NEXT: graph.conv2d_backprop_input {{.*}} acc %[[DX]]
graph.func @dx_covers(%dy: !x, %x: !x, %w: !w3, %c: !c) -> (!x, !c, !c, !x) {
  %sizes = graph.constant dense<[1, 3, 2, 2]> : !list
  %g:4 = graph.batch_norm_grad_with_add_and_activation %dy, %x, %c, %c, %c, %x : (!x, !x, !c, !c, !c, !x) -> (!x, !c, !c, !x)
  %conv = graph.conv2d_backprop_input %dy, %w, %sizes : (!x, !w3, !list) -> !x
  %sum = graph.add %g#0, %conv : !x
  graph.return %sum, %g#1, %g#2, %g#3 : !x, !c, !c, !x
}

// REMARK-COUNT-2: [Missed] Group {{.*}}Function=batch_norms_alone {{.*}}no addend can accumulate
// CHECK-LABEL: @batch_norms_alone
// CHECK-NOT: inplace
// CHECK-COUNT-2: graph.add
graph.func @batch_norms_alone(%a: !x, %b: !x, %c: !c) -> (!x, !x) {
  %g:4 = graph.batch_norm_grad_with_add_and_activation %a, %b, %c, %c, %c, %b : (!x, !x, !c, !c, !c, !x) -> (!x, !c, !c, !x)
  %h:4 = graph.batch_norm_grad_with_add_and_activation %b, %a, %c, %c, %c, %a : (!x, !x, !c, !c, !c, !x) -> (!x, !c, !c, !x)
  %two = graph.add %g#3, %h#3 : !x
  %one = graph.add %g#0, %g#3 : !x
  graph.return %two, %one : !x, !x
}

// REMARK: [Missed] Group {{.*}}Function=dynamic {{.*}}not known to have one shape
// CHECK-LABEL: @dynamic
// CHECK: graph.conv2d_backprop_input {{.*}} acc
// CHECK-NOT: acc %
// CHECK: graph.add
!any = tensor<?x3x2x2xf32>
graph.func private @dynamic(%a: !any, %b: !any, %w: !w3, %m: !list, %n: !list) -> (!any, !any) {
  %0 = graph.conv2d_backprop_input %a, %w, %m : (!any, !w3, !list) -> !any
  %1 = graph.conv2d_backprop_input %b, %w, %m : (!any, !w3, !list) -> !any
  %same = graph.add %0, %1 : !any
  %2 = graph.conv2d_backprop_input %a, %w, %m : (!any, !w3, !list) -> !any
  %3 = graph.conv2d_backprop_input %b, %w, %n : (!any, !w3, !list) -> !any
  %unknown = graph.add %2, %3 : !any
  graph.return %same, %unknown : !any, !any
}
