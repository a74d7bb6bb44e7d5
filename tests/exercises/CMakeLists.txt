set(exercises ${PROJECT_SOURCE_DIR}/tutorials/exercises)
add_test(NAME exercise_launcher COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launcher.sh)

# This needs the exercises as they are shipped, so CI builds it and `./run test` does not.
file(GLOB inputs CONFIGURE_DEPENDS
     ${exercises}/*.cpp ${exercises}/checks/*.cpp ${exercises}/solutions/*)
set(prove python3 ${CMAKE_CURRENT_SOURCE_DIR}/prove.py)
add_custom_command(OUTPUT answers.cpp COMMAND ${prove} write . DEPENDS prove.py ${inputs} VERBATIM)
add_executable(all_answers EXCLUDE_FROM_ALL answers.cpp)
target_link_libraries(all_answers PRIVATE exercise_kit)
add_custom_target(prove_exercises COMMAND ${prove} run $<TARGET_FILE:all_answers> VERBATIM)
