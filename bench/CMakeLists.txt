add_executable(gradus-bench training_step.cpp)
target_link_libraries(gradus-bench PRIVATE gradus nlohmann_json::nlohmann_json)

add_executable(gradus-bench-ops EXCLUDE_FROM_ALL ops.cpp)
target_link_libraries(gradus-bench-ops PRIVATE gradus)

add_executable(gradus-bench-decoding EXCLUDE_FROM_ALL decoding.cpp)
target_link_libraries(gradus-bench-decoding PRIVATE gradus)

add_executable(gradus-bench-recurrent EXCLUDE_FROM_ALL recurrent.cpp)
target_link_libraries(gradus-bench-recurrent PRIVATE gradus)

if(TARGET gradus_folder)
  add_executable(gradus-bench-generation EXCLUDE_FROM_ALL generation.cpp)
  target_link_libraries(gradus-bench-generation PRIVATE gradus_folder)
endif()
