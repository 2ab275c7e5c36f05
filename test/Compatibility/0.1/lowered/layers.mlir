// Release 0.1 lowered this to layers.dnnl.* and layers.cudnn.*.
!x = tensor<2x4x4x4xf32>
!h = tensor<2x4x4x4xf16>
!p = tensor<2x4x2x2xf32>
!w = tensor<4x4x3x3xf32>
!c = tensor<4xf32>
!m = tensor<4x4xf32>
graph.func @main(%x: !x, %w: !w, %c: !c, %m: !m, %h: !h, %dh: !h) -> (!x, !w, !m, !h, !h) {
  %xs = graph.constant dense<[2, 4, 4, 4]> : tensor<4xi64>
  %ws = graph.constant dense<[4, 4, 3, 3]> : tensor<4xi64>
  %y = graph.conv2d %x, %w pads [1, 1, 1, 1] : (!x, !w) -> !x
  %p = graph.max_pool %y kernel [2, 2] strides [2, 2] : (!x) -> !p
  %dy = graph.max_pool_grad %y, %p, %p kernel [2, 2] strides [2, 2] : (!x, !p, !p) -> !x
  %dx = graph.conv2d_backprop_input %dy, %w, %xs acc %y pads [1, 1, 1, 1] : (!x, !w, tensor<4xi64>, !x) -> !x
  %dw = graph.conv2d_backprop_filter %dy, %x, %ws pads [1, 1, 1, 1] : (!x, !x, tensor<4xi64>) -> !w
  %mm = graph.matmul %m, %m transpose_b : (!m, !m) -> !m
  %s = graph.softmax %mm axis 1 : (!m) -> !m
  %n:5 = graph.batch_norm_with_add_and_activation %h, %c, %c, %c, %c plus %dh format NHWC
      : (!h, !c, !c, !c, !c, !h) -> (!h, !c, !c, !c, !c)
  %dn:4 = graph.batch_norm_grad_with_add_and_activation %dh, %h, %c, %n#1, %n#2, %n#0 format NHWC
      : (!h, !h, !c, !c, !c, !h) -> (!h, !c, !c, !h)
  graph.return %dx, %dw, %s, %n#0, %dn#0 : !x, !w, !m, !h, !h
}
