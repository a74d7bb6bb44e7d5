# Compiler flags. They hold for this folder and those below it, never for a project that uses us.
# There is no -ffast-math anywhere: masks need infinities, and the NaN finder needs NaNs.
include(CheckCXXCompilerFlag)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()

add_compile_options(-Wall -Wextra -Wpedantic)
# Options are structs with defaults, and `{.steps = 10}` leaves the other fields out on purpose.
add_compile_options(-Wno-missing-field-initializers)
if(GRADUS_WERROR)
  add_compile_options(-Werror)
endif()

if(GRADUS_SANITIZE)
  # Line numbers are all that a sanitizer's report needs, and -O0 builds several times faster.
  add_compile_options(-O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(GRADUS_NO_POOL) # a reused buffer would hide a use after free
else()
  add_compile_options($<IF:$<CONFIG:Debug>,-O0,-O2>)
endif()

# The time goes into autograd/kernels/, so these files alone get the expensive flags.
set(kernel_flags -fopenmp-simd -fno-math-errno -fno-trapping-math)
if(GRADUS_SANITIZE)
  list(APPEND kernel_flags -O1)
elseif(GRADUS_FAST_KERNELS)
  list(APPEND kernel_flags -O3)
else()
  list(APPEND kernel_flags $<IF:$<CONFIG:Debug>,-DGRADUS_SCALAR_KERNELS,-O3>)
endif()

if(GRADUS_NATIVE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND kernel_flags -march=native -mprefer-vector-width=512)
elseif(GRADUS_NATIVE)
  check_cxx_compiler_flag(-mcpu=native GRADUS_HAS_MCPU_NATIVE)
  if(GRADUS_HAS_MCPU_NATIVE)
    list(APPEND kernel_flags -mcpu=native)
  endif()
endif()

# GCC 12 warns about its own AVX-512 header.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND kernel_flags -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

# Most of a small file's compile time goes on standard headers, so a folder compiles three times as
# fast in one piece. The price: two files of a folder cannot use the same private name. A debug
# build goes file by file, since it is rebuilt after every edit.
function(gradus_compile_by_folder target)
  if(GRADUS_UNITY AND (GRADUS_SANITIZE OR NOT CMAKE_BUILD_TYPE STREQUAL "Debug"))
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source ${sources})
      cmake_path(ABSOLUTE_PATH source)
      string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder ${source})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endif()
endfunction()
