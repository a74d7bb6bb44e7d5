add_executable(gradus-bench training_step.cpp)
target_link_libraries(gradus-bench PRIVATE gradus nlohmann_json::nlohmann_json)
