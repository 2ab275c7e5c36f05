!backward = !graph.closure<(tensor<f32>) -> tensor<2x1xf32>>

!cell_results = tuple<tensor<f32>, !backward>

graph.func private @cell_grad(
    %0: tensor<2x2xf32>,
    %target: tensor<2xi64>,
    %inputs_0: tensor<2x1xf32>,
    %dloss: tensor<f32>)
    -> (tensor<2x1xf32>) {
  %1 = graph.cross_entropy_grad %dloss, %0, %target : (tensor<f32>, tensor<2x2xf32>, tensor<2xi64>) -> tensor<2x2xf32> loc("loss (backward)")
  %2 = graph.matmul %1, %inputs_0 transpose_a : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32> loc("Linear (backward)")
  graph.return %2 : tensor<2x1xf32>
}

graph.func private @cell(
    %weight: tensor<2x1xf32>,
    %inputs_0: tensor<2x1xf32>,
    %target: tensor<2xi64>)
    -> (!cell_results) attributes {no_inline} {
  %0 = graph.matmul %inputs_0, %weight transpose_b : (tensor<2x1xf32>, tensor<2x1xf32>) -> tensor<2x2xf32> loc("Linear")
  %1:2 = graph.cross_entropy %0, %target : (tensor<2x2xf32>, tensor<2xi64>) -> (tensor<f32>, tensor<2x2xf32>) loc("loss")
  %2 = graph.partial @cell_grad(%1#1, %target, %inputs_0) : (tensor<2x2xf32>, tensor<2xi64>, tensor<2x1xf32>) -> !backward
  %3 = graph.make_tuple %1#0, %2 : !cell_results
  graph.return %3 : !cell_results
}

graph.func @main(
    %weight: tensor<2x1xf32> loc("weight"),
    %inputs_0: tensor<4x1xf32> {graph.batch} loc("inputs[0]"),
    %target: tensor<4xi64> {graph.batch} loc("target"))
    -> (tensor<f32>, tensor<2x1xf32>) {
  %c0 = graph.constant dense<[0]> : tensor<1xi64>
  %c1 = graph.constant dense<[2]> : tensor<1xi64>
  %c2 = graph.constant dense<[1]> : tensor<1xi64>
  %c3 = graph.constant dense<0.5> : tensor<f32>
  %c4 = graph.constant dense<[4]> : tensor<1xi64>
  %c5 = graph.constant dense<2.0> : tensor<f32>
  %0 = graph.strided_slice %inputs_0, %c0, %c1, %c2 : (tensor<4x1xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<2x1xf32> loc("micro-batch 0")
  %1 = graph.strided_slice %target, %c0, %c1, %c2 : (tensor<4xi64>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<2xi64> loc("micro-batch 0")
  %2 = graph.call @cell(%weight, %0, %1) {graph.micro = 0 : i64} : (tensor<2x1xf32>, tensor<2x1xf32>, tensor<2xi64>) -> !cell_results loc("micro-batch 0")
  %3 = graph.tuple_get_item %2[0] : !cell_results loc("micro-batch 0")
  %4 = graph.tuple_get_item %2[1] : !cell_results loc("micro-batch 0")
  %5 = graph.apply %4(%c3) {graph.micro = 0 : i64} : (tensor<f32>) -> tensor<2x1xf32> loc("micro-batch 0")
  %6 = graph.strided_slice %inputs_0, %c1, %c4, %c2 : (tensor<4x1xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<2x1xf32> loc("micro-batch 1")
  %7 = graph.strided_slice %target, %c1, %c4, %c2 : (tensor<4xi64>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<2xi64> loc("micro-batch 1")
  %8 = graph.call @cell(%weight, %6, %7) {graph.micro = 1 : i64} : (tensor<2x1xf32>, tensor<2x1xf32>, tensor<2xi64>) -> !cell_results loc("micro-batch 1")
  %9 = graph.tuple_get_item %8[0] : !cell_results loc("micro-batch 1")
  %10 = graph.tuple_get_item %8[1] : !cell_results loc("micro-batch 1")
  %11 = graph.apply %10(%c3) {graph.micro = 1 : i64} : (tensor<f32>) -> tensor<2x1xf32> loc("micro-batch 1")
  %12 = graph.add_n %3, %9 : tensor<f32> loc("mean over micro-batches")
  %13 = graph.div %12, %c5 : tensor<f32> loc("mean over micro-batches")
  %14 = graph.add_n %5, %11 : tensor<2x1xf32> loc("mean over micro-batches")
  graph.return %13, %14 : tensor<f32>, tensor<2x1xf32>
}
