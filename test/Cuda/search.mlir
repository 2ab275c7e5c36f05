// A convolution's algorithms are timed once, with its own beta and on buffers
// of their own: %sum is a live accumulator. On the stand-in the fastest
// algorithm is the slower one at accumulating.

// REQUIRES: cuda
// DEFINE: %{run} = %check_on_stand_in %s --rtol=1e-6 --repeat=1
// RUN: env STAND_IN=trace %{run} | FileCheck %s
// RUN: env STAND_IN=trace GRAPH_CUDA_OFF=search %{run} | FileCheck %s --check-prefix=RANKED --implicit-check-not=search
// RUN: env STAND_IN=trace,refuse-search %{run} | FileCheck %s --check-prefix=RANKED
// RUN: env STAND_IN=trace %{run} --entry=dynamic | FileCheck %s --check-prefix=RANKED --implicit-check-not=search
// RUN: env STAND_IN=trace,tf32 %{run} --tf32=products,convolutions | grep -c 'stand-in: tf32' | grep -x 6
// RUN: %{run} --tf32=products
// RUN: not env GRAPH_CUDA_OFF=search,speed %{run} 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// CHECK-COUNT-2: stand-in: search
// CHECK-NEXT:    fastest algorithm
// CHECK-NEXT:    search
// CHECK-NEXT:    search
// CHECK-NEXT:    suggested algorithm
// CHECK-NEXT:    search
// CHECK-NEXT:    search
// CHECK-NEXT:    suggested algorithm
// CHECK-NEXT:    fastest algorithm
// CHECK-NEXT:    suggested algorithm
// CHECK-NEXT:    suggested algorithm
// CHECK-NOT: stand-in

// RANKED-NOT: fastest
// RANKED: suggested algorithm
// RANKED-NOT: fastest

// UNKNOWN: GRAPH_CUDA_OFF lists 'speed'; expected search or replay

!x = tensor<2x4x3x3xf32>
!w = tensor<4x4x1x1xf32>
!sizes = tensor<4xi64>

graph.func @main(%x: !x, %w: !w) -> (!x, !w) {
  %x_sizes = graph.constant dense<[2, 4, 3, 3]> : !sizes
  %w_sizes = graph.constant dense<[4, 4, 1, 1]> : !sizes
  %sum = graph.conv2d %x, %w : (!x, !w) -> !x
  %dx = graph.conv2d_backprop_input %x, %w, %x_sizes acc %sum : (!x, !w, !sizes, !x) -> !x
  %dw = graph.conv2d_backprop_filter %dx, %x, %w_sizes acc %w : (!x, !x, !sizes, !w) -> !w
  graph.return %dx, %dw : !x, !w
}

graph.func @dynamic(%x: tensor<?x4x3x3xf32>, %w: !w) -> tensor<?x4x3x3xf32> {
  %y = graph.conv2d %x, %w : (tensor<?x4x3x3xf32>, !w) -> tensor<?x4x3x3xf32>
  graph.return %y : tensor<?x4x3x3xf32>
}
