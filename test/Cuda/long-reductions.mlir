// A long loop with few results is shared among many threads, whatever its
// length, and the kernels that fused into it stay fused.

// REQUIRES: cuda
// RUN: env STAND_IN=trace %with_stand_in graph-run %s --target=cuda --entry=whole | FileCheck %s --check-prefix=WHOLE
// RUN: graph-opt %s --convert-graph-to-cudnn | FileCheck %s
// RUN: %check_on_stand_in %s --entry=whole --rtol=1e-6
// RUN: %check_on_stand_in %s --rtol=1e-6
// RUN: sed 's/f32/f16/g' %s | %check_on_stand_in - --rtol=2e-3
// RUN: sed 's/f32/i32/g; s/reduce_mean/reduce_sum/' %s | %check_on_stand_in -

// WHOLE: launch 4096 tasks
// WHOLE-NEXT: launch 4 tasks

// CHECK-LABEL: @whole
// CHECK: ins(%arg0 : memref<100003xf32>) outs(%{{.*}} : memref<16xf32>)
// CHECK: %[[SQUARE:.*]] = arith.mulf
// CHECK: graph_rt.combine addf %[[SQUARE]] part %{{.*}} of 16
// CHECK: ins(%{{.*}} : memref<16xf32>) outs(%arg1 : memref<f32>)
graph.func @whole(%x: tensor<100003xf32>) -> tensor<f32> {
  %squares = graph.mul %x, %x : tensor<100003xf32>
  %sum = graph.reduce_sum %squares axes [0] : (tensor<100003xf32>) -> tensor<f32>
  graph.return %sum : tensor<f32>
}

// One block has threads enough for a short one.
// CHECK-LABEL: @main
// CHECK-COUNT-3: graph_rt.combine {{[a-z]+}} %{{[a-z0-9]+}} : f32
// CHECK-NOT: linalg.generic
graph.func @main(%rows: tensor<3x777xf32>, %columns: tensor<1000x5xf32>, %cube: tensor<7x2x301xf32>)
    -> (tensor<3xf32>, tensor<5xf32>, tensor<1x2x1xf32>) {
  %max = graph.reduce_max %rows axes [1] : (tensor<3x777xf32>) -> tensor<3xf32>
  %sum = graph.reduce_sum %columns axes [0] : (tensor<1000x5xf32>) -> tensor<5xf32>
  %mean = graph.reduce_mean %cube axes [0, 2] keep_dims : (tensor<7x2x301xf32>) -> tensor<1x2x1xf32>
  graph.return %max, %sum, %mean : tensor<3xf32>, tensor<5xf32>, tensor<1x2x1xf32>
}
