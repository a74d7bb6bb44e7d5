# Sources are found by folder, so a new file needs no entry here. docs/install.md lists the options.
cmake_minimum_required(VERSION 3.22)
project(gradus VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An autodiff engine and a transformer to read, step through and train")

option(GRADUS_NATIVE "Tune the kernels for this CPU; the result may not run on another" ON)
option(GRADUS_FAST_KERNELS "Keep autograd/kernels/ optimised in a debug build" OFF)
option(GRADUS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GRADUS_UNITY "Compile each folder in one piece, except in a debug build" ON)
option(GRADUS_WERROR "Treat warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/libraries.cmake)
add_subdirectory(cli/explain) # a library too: it needs neither ICU nor CLI11

# A project that fetches Gradus gets the libraries and nothing below.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
enable_testing()
find_package(CLI11 QUIET)
find_package(Catch2 QUIET)

add_custom_target(main_job) # what ./run needs, and no more
if(TARGET gradus_text AND CLI11_FOUND)
  if(EXISTS ${PROJECT_SOURCE_DIR}/cli/CMakeLists.txt)
    add_subdirectory(cli)
    add_dependencies(main_job gradus_cli)
  endif()
else()
  message(STATUS "Gradus: skipping the gradus command, which needs ICU and CLI11")
endif()

foreach(folder tutorials bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(Catch2_FOUND AND ICU_FOUND AND CLI11_FOUND)
  add_subdirectory(tests)
else()
  message(STATUS "Gradus: skipping the tests, which need Catch2, ICU and CLI11")
endif()

include(cmake/install.cmake)
