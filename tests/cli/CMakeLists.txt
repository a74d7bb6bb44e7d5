gradus_add_tests(folder folder.cpp)
target_link_libraries(test_folder PRIVATE gradus_folder)

# These run the real command, which trains, so they are not among the unit tests.
file(GLOB sources CONFIGURE_DEPENDS command_*.cpp)
add_executable(test_cli ${sources})
target_link_libraries(test_cli PRIVATE gradus_folder nlohmann_json::nlohmann_json catch_main)
target_compile_definitions(test_cli PRIVATE GRADUS_COMMAND="$<TARGET_FILE:gradus_cli>")
gradus_compile_by_folder(test_cli)
add_dependencies(test_cli gradus_cli)
add_test(NAME cli COMMAND test_cli)

# Give -DGRADUS_PYTORCH=PYTHON, one with torch and safetensors, to test tools/to_pytorch.py.
set(GRADUS_PYTORCH "" CACHE FILEPATH "A Python with torch and safetensors")
if(GRADUS_PYTORCH)
  add_executable(logits_probe logits_probe.cpp)
  target_link_libraries(logits_probe PRIVATE gradus_folder)
  add_test(NAME to_pytorch
           COMMAND ${GRADUS_PYTORCH} -B ${CMAKE_CURRENT_SOURCE_DIR}/same_logits.py
                   $<TARGET_FILE:logits_probe>)
endif()
