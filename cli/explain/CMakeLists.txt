# gradus::explain, with the files in page/ joined into one HTML text and compiled in.

# gradus_join(VARIABLE FILE...) reads the files, and makes the build notice when one changes.
function(gradus_join variable)
  set(all "")
  foreach(name ${ARGN})
    file(READ page/${name} text)
    string(APPEND all "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

gradus_join(html page.html)
gradus_join(style page.css diagram.css pictures.css tables.css)
# The scripts become one module, which needs no imports. Each file comes after those that it uses.
gradus_join(script data.js dom.js colour.js charts.js diagram.js vectors.js attention.js
                   arithmetic.js output.js training.js main.js)
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")

string(REGEX MATCH "^(.*)<!-- STYLE -->(.*)<!-- DATA AND SCRIPT -->(.*)$" matched "${html}")
file(CONFIGURE OUTPUT page_text.cpp @ONLY CONTENT [[
namespace gradus::explaining {
extern const char* const page_before_data = R"page(@CMAKE_MATCH_1@<style>
@style@</style>@CMAKE_MATCH_2@<script id="data" type="application/json">)page";
extern const char* const page_after_data = R"page(</script>
<script type="module">
@script@</script>@CMAKE_MATCH_3@)page";
}
]])

add_library(gradus_explain STATIC explain.cpp forward.cpp choices.cpp terminal_view.cpp page.cpp)
add_library(gradus::explain ALIAS gradus_explain)
gradus_compile_by_folder(gradus_explain)
target_sources(gradus_explain PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp)
set_target_properties(gradus_explain PROPERTIES EXPORT_NAME explain)
target_link_libraries(gradus_explain
  PUBLIC gradus
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
