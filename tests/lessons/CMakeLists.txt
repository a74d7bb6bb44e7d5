# The lessons test themselves (see tutorials/CMakeLists.txt). This tests that they can fail.
add_executable(faulty_lesson faulty_lesson.cpp)
target_link_libraries(faulty_lesson PRIVATE lesson_kit)
add_test(NAME lesson_kit
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kit.sh $<TARGET_FILE:faulty_lesson>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
