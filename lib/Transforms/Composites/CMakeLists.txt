graph_layer(Composites
  USES DynamicShapes RuntimeDialect
  SOURCES
    BindPythonPrims.cpp
    ExpandComposites.cpp
    Expander.cpp
    PrimBinder.cpp
    UserLibrary.cpp)
