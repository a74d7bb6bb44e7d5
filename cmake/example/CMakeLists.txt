# A project of your own that uses Gradus. Copy this folder to start one.
cmake_minimum_required(VERSION 3.22)
project(example LANGUAGES CXX)

# CMake's own default neither optimises nor lets a debugger in, and a fetched Gradus inherits it.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()

set(GRADUS_URL "" CACHE STRING "A git URL to fetch Gradus from; empty to use an installed Gradus")
if(GRADUS_URL)
  include(FetchContent)
  FetchContent_Declare(gradus GIT_REPOSITORY ${GRADUS_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(gradus)
else()
  find_package(gradus REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE gradus::gradus)
