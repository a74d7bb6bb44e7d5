file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/probe.cpp$")
gradus_add_tests(family ${sources})

# For compare_pretrained.py, which needs the real models and so is not a CTest test.
if(TARGET gradus_folder)
  add_executable(family_probe EXCLUDE_FROM_ALL probe.cpp)
  target_link_libraries(family_probe PRIVATE gradus_folder)
endif()
