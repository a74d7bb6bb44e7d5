add_executable(gradus-bench training_step.cpp)
target_link_libraries(gradus-bench PRIVATE gradus nlohmann_json::nlohmann_json)

add_executable(gradus-bench-ops EXCLUDE_FROM_ALL ops.cpp)
target_link_libraries(gradus-bench-ops PRIVATE gradus)
