// mlir-lsp-server with the graph dialect.

#include "graph/Registration.h"
#include "graph/Support/Tool.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Support/LLVM.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  mlir::graph::Tool tool("graph-lsp-server", argc, argv);
  mlir::DialectRegistry registry;
  mlir::graph::registerEverything(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
