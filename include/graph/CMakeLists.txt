# graph_layer generates the code of each Passes.td.
add_subdirectory(Dialect)
add_subdirectory(Analysis)
add_subdirectory(Conversion/GraphToLinalg)
