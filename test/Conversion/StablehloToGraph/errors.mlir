// RUN: graph-opt %s --import-stablehlo --split-input-file --verify-diagnostics

!t = tensor<4xf32>
func.func @kinds(%x: !t) {
  // expected-error @+1 {{'stablehlo.fft' op cannot be imported}}
  %a = "stablehlo.fft"(%x) : (!t) -> !t
  // expected-error @+1 {{cannot be imported: it calls "mine"}}
  "stablehlo.custom_call"(%x) <{call_target_name = "mine"}> : (!t) -> ()
  // expected-error @+1 {{only tensors of static shape are imported}}
  %b = "stablehlo.negate"(%x) : (!t) -> tensor<?xf32>
  // expected-error @+1 {{lacks an operand or a region}}
  %c = "stablehlo.add"(%x) : (!t) -> !t
  return
}

// -----

// No verifier has seen these.
!t = tensor<4xf32>
func.func @attributes(%x: !t, %i: tensor<4xi32>) {
  // expected-error @+1 {{permutation must be distinct axes below 1}}
  %a = "stablehlo.transpose"(%x) <{permutation = array<i64: 3>}> : (!t) -> !t
  // expected-error @+1 {{strides must be at least 1}}
  %b = "stablehlo.slice"(%x) <{strides = array<i64: 0>}> : (!t) -> !t
  // expected-error @+1 {{has dimension numbers that do not fit its tensors}}
  %c = "stablehlo.gather"(%x, %i) : (!t, tensor<4xi32>) -> !t
  // expected-error @+1 {{has a result of tensor<5xf32>, but its operands give tensor<4xf32>}}
  %d = "stablehlo.negate"(%x) : (!t) -> tensor<5xf32>
  // expected-error @+1 {{needs a comparison_direction}}
  %e = "stablehlo.compare"(%x, %x) : (!t, !t) -> tensor<4xi1>
  return
}

// -----

func.func @own_syntax(%x: tensor<f32>) {
  // expected-error @+1 {{only the generic form is read}}
  %y = stablehlo.negate %x : tensor<f32>
  return
}
