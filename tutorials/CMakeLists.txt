# Every .cpp file here becomes an executable. lesson_NN_name.cpp is part of the course, and is
# tested. Any other name is a learner's own copy, built only on request: mine.cpp is lesson_mine.

# The library does a lesson's arithmetic, so optimising the lesson would only slow its build.
add_library(lesson_kit STATIC kit/lesson.cpp)
target_link_libraries(lesson_kit PUBLIC gradus)
target_compile_options(lesson_kit PRIVATE -O0)
target_precompile_headers(lesson_kit PRIVATE kit/precompiled.hpp)

add_custom_target(lessons)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WLE)
  string(REGEX REPLACE "^lesson_" "" name "${name}")
  string(MAKE_C_IDENTIFIER "lesson_${name}" target)
  string(REGEX MATCH "/lesson_[0-9][0-9]_[a-z0-9_]+\\.cpp$" in_course "${source}")
  file(STRINGS ${source} reads_text REGEX "^#include \"text/")
  file(STRINGS ${source} times_itself REGEX "^#include <chrono>")
  if(TARGET ${target})
    message(WARNING "Rename ${source}: the name ${target} is taken")
    continue()
  elseif(reads_text AND NOT TARGET gradus_text)
    message(STATUS "Gradus: skipping ${target}, which needs ICU")
    continue()
  endif()

  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE lesson_kit)
  if(reads_text OR NOT in_course) # a learner may add the #include later
    target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:gradus_text>)
  endif()
  if(NOT times_itself) # a race against unoptimised loops would prove nothing
    target_compile_options(${target} PRIVATE -O0)
    target_precompile_headers(${target} REUSE_FROM lesson_kit)
  endif()

  if(in_course)
    add_dependencies(lessons ${target})
    add_test(NAME ${target}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kit/check.sh $<TARGET_FILE:${target}> ${source})
    set_tests_properties(${target} PROPERTIES LABELS lesson SKIP_RETURN_CODE 77)
  else()
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
