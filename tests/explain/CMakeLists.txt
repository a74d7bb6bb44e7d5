gradus_add_tests(explain explain.cpp)
target_link_libraries(test_explain PRIVATE gradus_explain)

# The browser test. Debian installs selenium for its own Python, which may not be first on PATH.
find_program(CHROMEDRIVER chromedriver)
find_program(SELENIUM_PYTHON python3 HINTS /usr/bin)
if(CHROMEDRIVER AND SELENIUM_PYTHON)
  execute_process(COMMAND ${SELENIUM_PYTHON} -c "import selenium"
                  RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    add_executable(write_pages write_pages.cpp)
    target_link_libraries(write_pages PRIVATE gradus_explain nlohmann_json::nlohmann_json)
    add_test(NAME explain_page
             COMMAND ${SELENIUM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_page.py
                     $<TARGET_FILE:write_pages> ${CHROMEDRIVER})
    set_tests_properties(explain_page PROPERTIES LABELS browser)
  endif()
endif()
