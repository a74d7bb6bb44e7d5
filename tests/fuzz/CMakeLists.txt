# Each FILE.cpp here is a libFuzzer target, fuzz_FILE. They exist in a build configured with
#   -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS=-fsanitize=fuzzer-no-link
if(NOT CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE gradus_folder)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
