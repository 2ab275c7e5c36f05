// Channels-last batch norms are generated, with their residual adds and ReLUs.

// REQUIRES: cuda
// RUN: graph-opt %s --convert-graph-to-cudnn | FileCheck %s --implicit-check-not=cudnnBatch
// RUN: %check_on_stand_in %s --rtol=2e-3 --repeat=3
// RUN: sed 's/xf16/xbf16/' %s | %check_on_stand_in - --rtol=1.6e-2
// RUN: sed 's/xf16/xf32/; s/2x3x5x8/32x20x20x8/' %s | %check_on_stand_in - --rtol=1e-5
// RUN: sed 's/8xf/6xf/' %s | %check_on_stand_in - --rtol=2e-3

!c = tensor<8xf32>
!image = tensor<2x3x5x8xf16>

// CHECK-LABEL: @main
// CHECK: graph_rt.combine addf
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
