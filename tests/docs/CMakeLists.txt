# The build fails if a C++ block in the docs does not compile. extract.awk has the conventions.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB pages CONFIGURE_DEPENDS ${root}/*.md ${root}/docs/*.md ${root}/tutorials/README.md
     ${root}/tutorials/*/README.md)
add_custom_command(OUTPUT examples.cpp DEPENDS extract.awk ${pages} VERBATIM
  COMMAND awk -v output=examples.cpp -f ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk ${pages})
add_library(doc_examples OBJECT examples.cpp)
target_link_libraries(doc_examples PRIVATE gradus gradus_text)
target_compile_options(doc_examples PRIVATE -Wno-unused) # an example stops at its result
