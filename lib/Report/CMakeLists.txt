graph_layer(Report
  USES PassSupport
  SOURCES
    GraphReport.cpp
    Page.cpp)

# Page.inc is page/page.html as a string, with its style and scripts in place.
function(append_page_source variable name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "page/${name}")
  file(READ "page/${name}" text)
  set(${variable} "${${variable}}${text}" PARENT_SCOPE)
endfunction()

append_page_source(markup page.html)
append_page_source(style page.css)
foreach(name text chart timeline rewrites profile main)
  append_page_source(script ${name}.js)
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/graph/Report/Page.inc"
  CONTENT "R\"page(${markup})page\"\n" @ONLY)
