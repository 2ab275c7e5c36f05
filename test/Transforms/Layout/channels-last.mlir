// RUN: graph-opt %s --graph-channels-last -o %t
// RUN: FileCheck %s --implicit-check-not=graph.transpose < %t
// RUN: graph-opt %t --graph-channels-last | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(graph-channels-last)' --mlir-print-debuginfo | diff %t -
// RUN: graph-opt %s --graph-channels-last --remarks-filter=graph-channels-last -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --graph-channels-last --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOC
// RUN: %python %S/../Inputs/check_entries.py %s graph-channels-last

!x = tensor<2x3x4x5xf32>
!w = tensor<3x3x1x1xf32>
!c = tensor<3xf32>
!list = tensor<4xi64>

// REMARK-DAG: [Passed] Format {{.*}}Function=training {{.*}}graph.conv2d now works in NHWC
// REMARK-DAG: [Passed] Transpose {{.*}}Function=training {{.*}}BytesMoved=480{{.*}}an operand of graph.conv2d arrives in another layout
// LOC: graph.conv2d {{.*}}loc("first")
// CHECK-LABEL: @training
// CHECK: %[[X:.*]] = graph.transpose %arg0 [0, 2, 3, 1]
// CHECK: %[[W:.*]] = graph.transpose %arg1 [0, 2, 3, 1]
// CHECK: graph.conv2d %[[X]], %[[W]] format NHWC {graph.inplace_group = 4 : i64}
// CHECK: graph.batch_norm {{.*}} format NHWC
// CHECK: graph.reduce_mean {{.*}} axes [1, 2] : (tensor<2x4x5x3xf32>) -> tensor<2x3xf32>
// CHECK: graph.reshape {{.*}} -> tensor<2x1x1x3xf32>
// CHECK: graph.broadcast_to {{.*}} -> tensor<2x4x5x3xf32>
// CHECK: graph.depend {{.*}} : tensor<2x4x5x3xf32>
// CHECK: dense<[3, 1, 1, 3]>
// CHECK: %[[DW:.*]] = graph.conv2d_backprop_filter %{{.*}}, %[[X]], %{{.*}} acc %[[W]] format NHWC
// CHECK: graph.transpose %[[DW]] [0, 3, 1, 2]
// CHECK-NEXT: graph.return
graph.func @training(%x: !x, %w: !w, %c: !c) -> (tensor<2x3xf32>, !w) {
  %a = graph.conv2d %x, %w {graph.inplace_group = 4} : (!x, !w) -> !x loc("first")
  %n:5 = graph.batch_norm %a, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %y = graph.relu %n#0 : !x
  %mean = graph.reduce_mean %y axes [-1, 2] : (!x) -> tensor<2x3xf32>
  %unit = graph.constant dense<[2, 3, 1, 1]> : !list
  %r = graph.reshape %mean, %unit : (tensor<2x3xf32>, !list) -> tensor<2x3x1x1xf32>
  %full = graph.constant dense<[2, 3, 4, 5]> : !list
  %dy = graph.broadcast_to %r, %full : (tensor<2x3x1x1xf32>, !list) -> !x
  %dz = graph.relu_grad %dy, %y : !x
  %later = graph.depend %dz after(%a : !x) : !x
  %sizes = graph.constant dense<[3, 3, 1, 1]> : !list
  %dw = graph.conv2d_backprop_filter %later, %x, %sizes acc %w : (!x, !x, !list, !w) -> !w
  graph.return %mean, %dw : tensor<2x3xf32>, !w
}

// CHECK-LABEL: @broadcasts
// CHECK: graph.transpose %arg0
// CHECK: graph.reshape %arg1{{.*}} -> tensor<1x1x3xf32>
// CHECK: graph.reshape %arg2{{.*}} -> tensor<4x5x1xf32>
// CHECK: graph.mul {{.*}} {graph.strategy = {{\[}}[2, 1, 1, 3], [1, 1, 1]]}
// CHECK: graph.reshape %arg3{{.*}} -> tensor<5x1xf32>
// CHECK: graph.sub %{{.*}}, %arg4
// CHECK: graph.constant dense<5.000000e-01> : tensor<2x4x5x3xf32>
// CHECK: graph.select
// CHECK: graph.transpose {{.*}} [0, 3, 1, 2]
func.func @broadcasts(%x: !x, %c: !c, %hw: tensor<4x5xf32>, %w: tensor<5xf32>, %s: tensor<f32>) -> !x {
  %p = graph.max_pool %x kernel [1, 1] : (!x) -> !x
  %shape = graph.constant dense<[3, 1, 1]> : tensor<3xi64>
  %bias = graph.reshape %c, %shape : (!c, tensor<3xi64>) -> tensor<3x1x1xf32>
  %0 = graph.add %p, %bias : (!x, tensor<3x1x1xf32>) -> !x
  %1 = graph.mul %0, %hw {graph.strategy = [[2, 3, 1, 1], [1, 1]]} : (!x, tensor<4x5xf32>) -> !x
  %2 = graph.add %w, %1 : (tensor<5xf32>, !x) -> !x
  %3 = graph.sub %2, %s : (!x, tensor<f32>) -> !x
  %half = graph.constant dense<0.5> : !x
  %less = graph.compare lt %3, %half : (!x, !x) -> tensor<2x3x4x5xi1>
  %4 = graph.select %less, %3, %half : (tensor<2x3x4x5xi1>, !x, !x) -> !x
  return %4 : !x
}

// CHECK-LABEL: @shapes
// CHECK: graph.transpose %arg0
// CHECK: graph.concat {{.*}} axis 3
// CHECK: graph.strided_slice {{.*}} -> tensor<2x4x5x2xf32>
// CHECK: graph.pad {{.*}} interior [0, 1, 0, 0] {{.*}} -> tensor<2x7x7x3xf32>
// CHECK: graph.reduce_max {{.*}} axes [1] {{.*}} -> tensor<2x7x3xf32>
// CHECK: graph.reshape {{.*}} -> tensor<2x1x7x3xf32>
// CHECK: graph.avg_pool
// CHECK: graph.reduce_sum {{.*}} axes [3] {{.*}} -> tensor<2x1x6xf32>
graph.func @shapes(%x: !x) -> tensor<2x1x6xf32> {
  %p = graph.max_pool %x kernel [1, 1] : (!x) -> !x
  %both = graph.concat %p, %x axis -3 : (!x, !x) -> tensor<2x6x4x5xf32>
  %begin = graph.constant dense<[0, 1]> : tensor<2xi64>
  %end = graph.constant dense<[2, 5]> : tensor<2xi64>
  %step = graph.constant dense<[1, 2]> : tensor<2xi64>
  %s = graph.strided_slice %both, %begin, %end, %step : (tensor<2x6x4x5xf32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<2x2x4x5xf32>
  %low = graph.constant dense<[0, 1, 0, 0]> : !list
  %high = graph.constant dense<[0, 0, 0, 2]> : !list
  %wide = graph.pad %s, %low, %high interior [0, 0, 1, 0] : (tensor<2x2x4x5xf32>, !list, !list) -> tensor<2x3x7x7xf32>
  %rows = graph.reduce_max %wide axes [2] : (tensor<2x3x7x7xf32>) -> tensor<2x3x7xf32>
  %shape = graph.constant dense<[2, 3, 1, -1]> : !list
  %line = graph.reshape %rows, %shape : (tensor<2x3x7xf32>, !list) -> tensor<2x3x1x7xf32>
  %q = graph.avg_pool %line kernel [1, 2] : (tensor<2x3x1x7xf32>) -> tensor<2x3x1x6xf32>
  %sum = graph.reduce_sum %q axes [1] : (tensor<2x3x1x6xf32>) -> tensor<2x1x6xf32>
  graph.return %sum : tensor<2x1x6xf32>
}

// A flattening sees the order of the elements.
// CHECK-LABEL: @flatten
// CHECK: graph.transpose %arg0
// CHECK: %[[BACK:.*]] = graph.transpose {{.*}} [0, 3, 1, 2]
// CHECK: graph.reshape %[[BACK]]
graph.func @flatten(%x: !x) -> tensor<2x60xf32> {
  %p = graph.max_pool %x kernel [1, 1] : (!x) -> !x
  %shape = graph.constant dense<[2, 60]> : tensor<2xi64>
  %flat = graph.reshape %p, %shape : (!x, tensor<2xi64>) -> tensor<2x60xf32>
  graph.return %flat : tensor<2x60xf32>
}

// REMARK-DAG: [Passed] Transpose {{.*}}Function=existing_transposes {{.*}}BytesSaved=480{{.*}}cancels
// CHECK-LABEL: @existing_transposes
// CHECK-NEXT: graph.max_pool %arg0
// CHECK-NEXT: graph.relu %arg0
// CHECK-NEXT: graph.return
!nhwc = tensor<2x4x5x3xf32>
graph.func @existing_transposes(%x: !nhwc) -> (!nhwc, !nhwc) {
  %t = graph.transpose %x [0, 3, 1, 2] : (!nhwc) -> !x
  %p = graph.max_pool %t kernel [1, 1] : (!x) -> !x
  %r = graph.relu %t : !x
  %0 = graph.transpose %p [0, 2, 3, 1] : (!x) -> !nhwc
  %1 = graph.transpose %r [0, 2, 3, 1] : (!x) -> !nhwc
  graph.return %0, %1 : !nhwc, !nhwc
}

// REMARK-DAG: [Missed] Transpose {{.*}}Function=no_gain {{.*}}would transpose no less
// CHECK-LABEL: @no_gain
// CHECK-NEXT: graph.add %arg0, %arg1
// CHECK-NEXT: graph.transpose
graph.func @no_gain(%a: !x, %b: !x) -> !nhwc {
  %sum = graph.add %a, %b : !x
  %t = graph.transpose %sum [0, 2, 3, 1] : (!x) -> !nhwc
  graph.return %t : !nhwc
}

// The sum stays with its producers, which can then accumulate.
// CHECK-LABEL: @sum_of_products
// CHECK: %[[SUM:.*]] = graph.add {{.*}} : tensor<2x3x4x5xf32>
// CHECK-NEXT: graph.transpose %[[SUM]]
// CHECK-NEXT: graph.max_pool
// CHECK-NEXT: graph.transpose
graph.func @sum_of_products(%a: !x, %b: !x, %m: tensor<5x5xf32>) -> !x {
  %p = graph.matmul %a, %m : (!x, tensor<5x5xf32>) -> !x
  %q = graph.matmul %b, %m : (!x, tensor<5x5xf32>) -> !x
  %sum = graph.add %p, %q : !x
  %y = graph.max_pool %sum kernel [1, 1] : (!x) -> !x
  graph.return %y : !x
}

// CHECK-LABEL: @loop
// CHECK: %[[W:.*]] = graph.transpose %arg1
// CHECK: scf.for
// CHECK: graph.transpose
// CHECK: graph.conv2d %{{.*}}, %[[W]] format NHWC
// CHECK: graph.transpose
// CHECK: scf.yield
func.func @loop(%x: !x, %w: !w) -> !x {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %y = scf.for %i = %zero to %two step %one iter_args(%h = %x) -> !x {
    %next = graph.conv2d %h, %w : (!x, !w) -> !x
    scf.yield %next : !x
  }
  return %y : !x
}

// CHECK-LABEL: @dynamic_sizes
// CHECK-COUNT-2: graph.transpose %arg
// CHECK: %[[SIZES:.*]] = graph.concat
// CHECK: graph.conv2d_backprop_input %{{.*}}, %{{.*}}, %[[SIZES]] format NHWC {{.*}} -> tensor<?x4x5x3xf32>
// CHECK: graph.transpose
!any = tensor<?x3x4x5xf32>
graph.func private @dynamic_sizes(%dy: !any, %w: !w, %sizes: !list) -> !any {
  %dx = graph.conv2d_backprop_input %dy, %w, %sizes : (!any, !w, !list) -> !any
  graph.return %dx : !any
}
