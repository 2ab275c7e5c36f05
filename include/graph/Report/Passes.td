// The pass that writes a report.

#ifndef GRAPH_REPORT_PASSES_TD
#define GRAPH_REPORT_PASSES_TD

include "graph/Analysis/Machine.td"

def GraphReport : Pass<"graph-report", "::mlir::ModuleOp"> {
  let summary = "Writes a page with the simulated step and the rewrites";
  let description = [{
    Simulates the module as it stands, and writes one HTML file with its compute
    and communication timeline, its memory over time, and each rewrite that the
    passes before this one in the pipeline made or declined. The module does not
    change.

    ```sh
    graph-opt step.mlir --graph-optimize --graph-report=file=step.html
    ```

    Not handled: a lowered module has no timeline, only its rewrites.
  }];
  let options = Graph_MachineOptions # [
    Option<"file", "file", "std::string", "", "The HTML file to write (required)">,
    Option<"profileFile", "profile", "std::string", "",
           "A file of `graph-run --profile`, whose measured times the page then shows">,
    Option<"entry", "entry", "std::string", "",
           "The function to simulate (default main, or else the only public one)">];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_REPORT_PASSES_TD
