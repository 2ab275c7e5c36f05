// RUN: graph-opt %s --chunk-cross-entropy=min-logits=21 --remarks-filter=chunk-cross-entropy 2>%t | FileCheck %s --check-prefix=IR
// RUN: FileCheck %s <%t

// IR-NOT: linear_cross_entropy

!m = tensor<5x5xf32>
!s = tensor<f32>
!y = tensor<5xi64>

// CHECK: a chunk would have few logits
graph.func @small(%x: tensor<4x5xf32>, %w: !m, %labels: tensor<4xi64>) -> !s {
  %z = graph.matmul %x, %w : (tensor<4x5xf32>, !m) -> tensor<4x5xf32>
  %loss, %logs = graph.cross_entropy %z, %labels : (tensor<4x5xf32>, tensor<4xi64>) -> (!s, tensor<4x5xf32>)
  graph.return %loss : !s
}

// CHECK: the logits have another reader
graph.func @returned(%x: !m, %w: !m, %labels: !y) -> (!s, !m) {
  %z = graph.matmul %x, %w : (!m, !m) -> !m
  %loss, %logs = graph.cross_entropy %z, %labels : (!m, !y) -> (!s, !m)
  graph.return %loss, %z : !s, !m
}

// CHECK: the logits are not those of a linear layer
graph.func @scaled_before_the_bias(%x: !m, %w: !m, %b: tensor<5xf32>, %labels: !y) -> !s {
  %two = graph.constant dense<2.0> : !s
  %0 = graph.matmul %x, %w : (!m, !m) -> !m
  %1 = graph.mul %0, %two : (!m, !s) -> !m
  %z = graph.add %1, %b : (!m, tensor<5xf32>) -> !m
  %loss, %logs = graph.cross_entropy %z, %labels : (!m, !y) -> (!s, !m)
  graph.return %loss : !s
}

// CHECK: the logits pass through a type that is neither the layer's nor f32
graph.func @rounded(%x: !m, %w: !m, %labels: !y) -> !s {
  %0 = graph.matmul %x, %w : (!m, !m) -> !m
  %1 = graph.cast %0 : (!m) -> tensor<5x5xf16>
  %z = graph.cast %1 : (tensor<5x5xf16>) -> !m
  %loss, %logs = graph.cross_entropy %z, %labels : (!m, !y) -> (!s, !m)
  graph.return %loss : !s
}

// CHECK: an op carries a mark
graph.func @marked(%x: !m, %w: !m, %labels: !y) -> !s {
  %z = graph.matmul %x, %w {graph.strategy = [[1, 1], [1, 5]]} : (!m, !m) -> !m
  %loss, %logs = graph.cross_entropy %z, %labels : (!m, !y) -> (!s, !m)
  graph.return %loss : !s
}

// CHECK: the log-probabilities have another reader
graph.func @other_labels(%x: !m, %w: !m, %labels: !y, %others: !y, %slope: !s) -> (!s, !m) {
  %z = graph.matmul %x, %w : (!m, !m) -> !m
  %loss, %logs = graph.cross_entropy %z, %labels : (!m, !y) -> (!s, !m)
  %dz = graph.cross_entropy_grad %slope, %logs, %others : (!s, !m, !y) -> !m
  %dx = graph.matmul %dz, %w transpose_b : (!m, !m) -> !m
  graph.return %loss, %dx : !s, !m
}

// CHECK: the gradient of the logits has another reader
graph.func @not_transposed(%x: !m, %w: !m, %labels: !y, %slope: !s) -> (!s, !m) {
  %z = graph.matmul %x, %w : (!m, !m) -> !m
  %loss, %logs = graph.cross_entropy %z, %labels : (!m, !y) -> (!s, !m)
  %dz = graph.cross_entropy_grad %slope, %logs, %labels : (!s, !m, !y) -> !m
  %dx = graph.matmul %dz, %w : (!m, !m) -> !m
  graph.return %loss, %dx : !s, !m
}

// CHECK: a product of the backward pass has other factors than the layer
graph.func @other_weight(%x: !m, %w: !m, %other: !m, %labels: !y, %slope: !s) -> (!s, !m) {
  %z = graph.matmul %x, %w : (!m, !m) -> !m
  %loss, %logs = graph.cross_entropy %z, %labels : (!m, !y) -> (!s, !m)
  %dz = graph.cross_entropy_grad %slope, %logs, %labels : (!s, !m, !y) -> !m
  %dx = graph.matmul %dz, %other transpose_b : (!m, !m) -> !m
  graph.return %loss, %dx : !s, !m
}

// CHECK: the backward pass does not scale and slice as the forward pass does
graph.func @padded_at_the_wrong_end(%x: tensor<6x5xf32>, %w: !m, %labels: !y, %slope: !s) -> (!s, !m) {
  %zeros = graph.constant dense<0> : tensor<2xi64>
  %ones = graph.constant dense<1> : tensor<2xi64>
  %end = graph.constant dense<5> : tensor<2xi64>
  %low = graph.constant dense<[1, 0]> : tensor<2xi64>
  %all = graph.matmul %x, %w : (tensor<6x5xf32>, !m) -> tensor<6x5xf32>
  %z = graph.strided_slice %all, %zeros, %end, %ones
      : (tensor<6x5xf32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> !m
  %loss, %logs = graph.cross_entropy %z, %labels : (!m, !y) -> (!s, !m)
  %dz = graph.cross_entropy_grad %slope, %logs, %labels : (!s, !m, !y) -> !m
  %dall = graph.pad %dz, %low, %zeros : (!m, tensor<2xi64>, tensor<2xi64>) -> tensor<6x5xf32>
  %dw = graph.matmul %x, %dall transpose_a : (tensor<6x5xf32>, tensor<6x5xf32>) -> !m
  graph.return %loss, %dw : !s, !m
}
