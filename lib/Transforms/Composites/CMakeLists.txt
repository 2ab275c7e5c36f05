graph_layer(Composites
  USES DynamicShapes
  SOURCES
    BindPythonPrims.cpp
    ExpandComposites.cpp
    Expander.cpp
    PrimBinder.cpp
    UserLibrary.cpp)
