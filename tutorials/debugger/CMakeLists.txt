# `./run debug path/to/your.cpp` sets GRADUS_PROGRAM, and builds the target your_program.
set(GRADUS_PROGRAM "" CACHE FILEPATH "A source file of your own, to build as your_program")
if(EXISTS "${GRADUS_PROGRAM}")
  add_executable(your_program EXCLUDE_FROM_ALL "${GRADUS_PROGRAM}")
  target_link_libraries(your_program PRIVATE lesson_kit $<TARGET_NAME_IF_EXISTS:gradus_text>)
endif()
