find_package(Threads REQUIRED)
gradus_add_tests(text files.cpp tokenizers.cpp)
target_link_libraries(test_text PRIVATE Threads::Threads)

add_executable(text_probe EXCLUDE_FROM_ALL probe.cpp)
target_link_libraries(text_probe PRIVATE gradus_text nlohmann_json::nlohmann_json)
target_compile_options(text_probe PRIVATE "SHELL:-O2") # it reports times
