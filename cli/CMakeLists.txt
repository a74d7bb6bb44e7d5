# gradus::folder saves and loads model folders, for the command and for programs of your own.
file(GLOB sources CONFIGURE_DEPENDS folder/*.cpp)
add_library(gradus_folder STATIC ${sources})
add_library(gradus::folder ALIAS gradus_folder)
gradus_compile_by_folder(gradus_folder)
target_link_libraries(gradus_folder
  PUBLIC gradus_text
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp console/*.cpp tasks/*.cpp training/*.cpp)
add_executable(gradus_cli ${sources})
set_target_properties(gradus_cli PROPERTIES OUTPUT_NAME gradus)
gradus_compile_by_folder(gradus_cli)
target_compile_definitions(gradus_cli PRIVATE GRADUS_VERSION="${PROJECT_VERSION}")
target_link_libraries(gradus_cli PRIVATE gradus_folder gradus_explain CLI11::CLI11)

# The libraries do the arithmetic, so optimising this code would only slow the build.
target_compile_options(gradus_cli PRIVATE -O0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # CLI11 is large
