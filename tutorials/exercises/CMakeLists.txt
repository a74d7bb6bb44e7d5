# checks/NN_name_check.cpp includes the learner's NN_name.cpp, and becomes exercise_NN_name.
# These are built only on request, so that a half-written answer cannot break anything else.

add_library(exercise_kit STATIC EXCLUDE_FROM_ALL kit/exercise.cpp)
target_link_libraries(exercise_kit PUBLIC lesson_kit)
# Until a todo() is replaced, what it would have used is unused.
target_compile_options(exercise_kit PUBLIC -O0 -Wno-unused -Wno-unused-parameter)
target_compile_options(exercise_kit PUBLIC -Werror=return-type) # or a lost `return` would crash
target_precompile_headers(exercise_kit REUSE_FROM lesson_kit)

file(GLOB checks CONFIGURE_DEPENDS checks/*_check.cpp)
foreach(check ${checks})
  string(REGEX REPLACE ".*/(.+)_check\\.cpp$" "exercise_\\1" target "${check}")
  add_executable(${target} EXCLUDE_FROM_ALL ${check})
  target_link_libraries(${target} PRIVATE exercise_kit)
  target_precompile_headers(${target} REUSE_FROM lesson_kit)

  # For `ctest --preset exercises` alone: an unsolved exercise is not a fault of the project.
  add_test(NAME ${target} CONFIGURATIONS exercises
           COMMAND sh -c "\"$0\" --build \"$1\" --target ${target} && \"$2\""
                   ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} $<TARGET_FILE:${target}>)
  set_tests_properties(${target} PROPERTIES LABELS exercise RESOURCE_LOCK build TIMEOUT 600)
endforeach()
