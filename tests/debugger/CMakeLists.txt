# Scripted runs of gdb and lldb. They need a debug build, which they make as a user does.
find_program(GRADUS_GDB gdb)
find_program(GRADUS_LLDB NAMES lldb-21 lldb-20 lldb-19 lldb)
find_program(GRADUS_PYTHON python3)
if(GRADUS_SANITIZE OR NOT GRADUS_PYTHON OR NOT (GRADUS_GDB OR GRADUS_LLDB))
  return()
endif()

add_test(NAME debug_build COMMAND ${PROJECT_SOURCE_DIR}/tutorials/debugger/debug.sh
                                  ${CMAKE_CURRENT_SOURCE_DIR}/subject.cpp --build-only)
set_tests_properties(debug_build PROPERTIES FIXTURES_SETUP subject ENVIRONMENT GRADUS_INSTALL=no)

foreach(debugger Gdb Lldb)
  string(TOUPPER ${debugger} upper)
  string(TOLOWER ${debugger} lower)
  if(GRADUS_${upper})
    add_test(NAME ${lower}
             COMMAND ${GRADUS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_debuggers.py ${debugger})
    set_tests_properties(${lower} PROPERTIES
      LABELS ${lower} FIXTURES_REQUIRED subject ENVIRONMENT GRADUS_INSTALL=no)
  endif()
endforeach()
