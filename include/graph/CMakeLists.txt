# graph_layer generates the code of each Passes.td.
add_subdirectory(Dialect)
