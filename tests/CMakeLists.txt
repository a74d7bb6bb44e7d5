# Each folder here becomes one Catch2 executable, test_FOLDER, unless it has a CMakeLists.txt.

# Catch2 v3 always comes with a compiled main(); v2 only from some packagers.
if(TARGET Catch2::Catch2WithMain)
  add_library(catch_main INTERFACE)
  target_link_libraries(catch_main INTERFACE Catch2::Catch2WithMain)
else()
  add_library(catch_main STATIC main.cpp)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
endif()

# The library does the tests' arithmetic, so optimising the tests would only slow the build.
add_compile_options(-O0)
add_compile_definitions(GRADUS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
add_custom_target(unit_tests)

# gradus_add_tests(NAME SOURCE...) makes the executable test_NAME and the CTest test NAME.
function(gradus_add_tests name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE
    gradus $<TARGET_NAME_IF_EXISTS:gradus_text> nlohmann_json::nlohmann_json catch_main)
  # Under the sanitizers a training takes minutes, so cases tagged [slow] are left out there.
  add_test(NAME ${name} COMMAND test_${name} $<$<BOOL:${GRADUS_SANITIZE}>:~[slow]>
           COMMAND_EXPAND_LISTS)
  set_tests_properties(${name} PROPERTIES LABELS unit)
  add_dependencies(unit_tests test_${name})
endfunction()

file(GLOB entries CONFIGURE_DEPENDS */CMakeLists.txt */*.cpp)
list(TRANSFORM entries REPLACE ".*/([^/]+)/[^/]+$" "\\1" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  else()
    file(GLOB sources ${folder}/*.cpp)
    gradus_add_tests(${folder} ${sources})
  endif()
endforeach()
