// On request, a batch norm and its gradient go to cuDNN's fused calls together.
// They fall back to the plain ones whenever a device refuses.

// REQUIRES: cuda
// RUN: graph-opt %s --convert-graph-to-cudnn | FileCheck %s
// DEFINE: %{gate} = graph-opt --convert-graph-to-cudnn | FileCheck %s --check-prefix=GATED --implicit-check-not=Ex
// RUN: sed 's/xf16/xf32/' %s | %{gate}
// RUN: sed 's/8xf/6xf/' %s | %{gate}
// RUN: sed 's/ format NHWC//' %s | sed 's/2x3x5x8/2x8x3x5/' | %{gate}

// DEFINE: %{run} = %check_on_stand_in %s --rtol=2e-3 --repeat=1 | FileCheck %s --implicit-check-not=fused --check-prefix
// RUN: env STAND_IN=trace %{run}=PLAIN
// RUN: env GRAPH_CUDA_ON=fused-norm STAND_IN=trace %{run}=FUSED
// RUN: env GRAPH_CUDA_ON=fused-norm STAND_IN=trace GRAPH_CUDA_OFF=fused-norm %{run}=PLAIN
// RUN: env GRAPH_CUDA_ON=fused-norm STAND_IN=trace,refuse-norm-query %{run}=PLAIN
// RUN: env GRAPH_CUDA_ON=fused-norm STAND_IN=trace,huge-reserve %{run}=PLAIN
// RUN: env GRAPH_CUDA_ON=fused-norm STAND_IN=trace,refuse-norm-forward %{run}=PLAIN
// RUN: env GRAPH_CUDA_ON=fused-norm STAND_IN=trace,refuse-norm-backward %{run}=ONCE
// RUN: sed 's/xf16/xbf16/' %s | env GRAPH_CUDA_ON=fused-norm %check_on_stand_in - --rtol=1.6e-2 --repeat=2

// GATED: "cudnnBatchNormalizationForwardTraining"
// FUSED-COUNT-12: stand-in: fused
// PLAIN: relative L2
// ONCE-COUNT-3: stand-in: fused forward

!c = tensor<8xf32>
!image = tensor<2x3x5x8xf16>

// CHECK-LABEL: @main
// CHECK: ForwardTrainingEx"{{.*}}add = 1{{.*}}relu = 1
// CHECK: ForwardTrainingEx"{{.*}}add = 0{{.*}}relu = 1
// CHECK: ForwardTrainingEx"{{.*}}add = 0{{.*}}relu = 0
// CHECK: BackwardEx"{{.*}}add = 0{{.*}}relu = 0
// CHECK: BackwardEx"{{.*}}add = 0{{.*}}relu = 1
// CHECK: BackwardEx"{{.*}}add = 1{{.*}}relu = 1
// CHECK-NOT: linalg.generic
// CHECK: return
graph.func @main(%x: !image, %z: !image, %dy: !image, %scale: !c, %bias: !c, %mean: !c, %variance: !c)
    -> (!image, !c, !c, !image, !c, !c, !image, !c, !c, !c, !c) {
  %a:5 = graph.batch_norm_with_add_and_activation %x, %scale, %bias, %mean, %variance plus %z momentum 0.25 format NHWC
      : (!image, !c, !c, !c, !c, !image) -> (!image, !c, !c, !c, !c)
  %b:5 = graph.batch_norm_with_add_and_activation %z, %bias, %scale, %a#3, %a#4 format NHWC
      : (!image, !c, !c, !c, !c) -> (!image, !c, !c, !c, !c)
  %c:5 = graph.batch_norm %b#0, %scale, %mean, %b#3, %b#4 epsilon 0.01 format NHWC
      : (!image, !c, !c, !c, !c) -> (!image, !c, !c, !c, !c)
  %dc:3 = graph.batch_norm_grad %dy, %b#0, %scale, %c#1, %c#2 format NHWC
      : (!image, !image, !c, !c, !c) -> (!image, !c, !c)
  %db:4 = graph.batch_norm_grad_with_add_and_activation %dc#0, %z, %bias, %b#1, %b#2, %b#0 format NHWC
      : (!image, !image, !c, !c, !c, !image) -> (!image, !c, !c, !image)
  %da:4 = graph.batch_norm_grad_with_add_and_activation %db#0, %x, %scale, %a#1, %a#2, %a#0 format NHWC
      : (!image, !image, !c, !c, !c, !image) -> (!image, !c, !c, !image)
  graph.return %c#0, %c#3, %c#4, %da#0, %da#1, %da#2, %da#3, %db#1, %db#2, %dc#1, %dc#2
      : !image, !c, !c, !image, !c, !c, !image, !c, !c, !c, !c
}

// cuDNN gives no dz where it added no z, and a lone op has no reserve to share.
// CHECK-LABEL: @unpaired
// CHECK-NOT: Ex"
graph.func @unpaired(%x: !image, %dy: !image, %c: !c) -> (!image, !image, !image) {
  %a:5 = graph.batch_norm_with_add_and_activation %x, %c, %c, %c, %c format NHWC
      : (!image, !c, !c, !c, !c) -> (!image, !c, !c, !c, !c)
  %da:4 = graph.batch_norm_grad_with_add_and_activation %dy, %x, %c, %a#1, %a#2, %a#0 format NHWC
      : (!image, !image, !c, !c, !c, !image) -> (!image, !c, !c, !image)
  %b:5 = graph.batch_norm %dy, %c, %c, %c, %c format NHWC
      : (!image, !c, !c, !c, !c) -> (!image, !c, !c, !c, !c)
  graph.return %da#0, %da#3, %b#0 : !image, !image, !image
}
