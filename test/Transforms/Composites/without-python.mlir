// RUN: not graph-run %s --target=reference 2>&1 | FileCheck %s --check-prefix=UNBOUND
// RUN: graph-opt %s --bind-python-prims=registry=%S/Inputs/registry.json -o %t.mlir
// RUN: not graph-run %t.mlir --target=reference 2>&1 | FileCheck %s --check-prefix=BOUND
// RUN: graph-opt %t.mlir --graph-optimize --convert-graph-to-dnnl | graph-opt | FileCheck %s --check-prefix=LOWERED
// RUN: not graph-opt %s --bind-python-prims=registry=%t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: echo '{"Log": {"required": 3}}' > %t.json
// RUN: not graph-opt %s --bind-python-prims=registry=%t.json 2>&1 | FileCheck %s --check-prefix=MALFORMED

// UNBOUND: error: {{.*}}primitive "Log" has no implementation: it is not bound to Python
// BOUND: error: {{.*}}primitive "Log" is bound to Python, so only graph_opt.compile can run it
// MISSING: error: cannot read the registry of Python primitives '{{.*}}.missing'
// MALFORMED: error: cannot read the registry {{.*}} expected array at registry.Log.required

// LOWERED-COUNT-2: graph_rt.call foreign<name = "Log", attrs = "{}"> ins(%arg0
graph.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  graph.prim "Log"(%x) side_effects : (tensor<4xf32>) -> ()
  graph.prim "Log"(%x) side_effects : (tensor<4xf32>) -> ()
  graph.return %x : tensor<4xf32>
}
