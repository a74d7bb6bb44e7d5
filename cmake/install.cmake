# What `cmake --install` copies, and the packages that CPack makes of it.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gradus)

install(TARGETS gradus gradus_explain EXPORT gradus)
install(EXPORT gradus NAMESPACE gradus:: FILE gradusTargets.cmake DESTINATION ${package_dir})
install(DIRECTORY autograd nn transformer DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gradus
        FILES_MATCHING PATTERN *.hpp)
install(FILES cli/explain/explain.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gradus/cli/explain)

if(TARGET gradus_text)
  install(TARGETS gradus_text EXPORT text)
  install(EXPORT text NAMESPACE gradus:: FILE gradusTextTargets.cmake DESTINATION ${package_dir})
  install(DIRECTORY text DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gradus
          FILES_MATCHING PATTERN *.hpp)
endif()

if(TARGET gradus_cli)
  # Libraries from conda or Homebrew lie outside the loader's search path.
  set_target_properties(gradus_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS gradus_cli)
  install(FILES tools/to_pytorch.py DESTINATION ${CMAKE_INSTALL_DATADIR}/gradus)
  set_target_properties(gradus_folder PROPERTIES EXPORT_NAME folder)
  install(TARGETS gradus_folder EXPORT text)
  install(DIRECTORY cli/folder DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gradus/cli
          FILES_MATCHING PATTERN *.hpp)
endif()

install(DIRECTORY tutorials/debugger DESTINATION ${CMAKE_INSTALL_DATADIR}/gradus
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

configure_package_config_file(cmake/gradusConfig.cmake.in package/gradusConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(package/gradusConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES cmake/FindOpenBLAS.cmake DESTINATION ${package_dir})

# A package runs on other people's CPUs, so a build that is tuned for this one makes none.
if(NOT GRADUS_NATIVE)
  set(CPACK_GENERATOR TGZ)
  find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
  find_program(FILE_PROGRAM file) # CPack tells programs from other files with it
  if(DPKG_SHLIBDEPS AND FILE_PROGRAM)
    list(APPEND CPACK_GENERATOR DEB)
  else()
    message(STATUS "Gradus: there will be no .deb, which needs dpkg-dev and file")
  endif()
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The Gradus authors")
  set(CPACK_PACKAGE_DESCRIPTION
      "The gradus command, the C++ library with its headers, and the debugger kit.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libfmt-dev, libicu-dev, libopenblas-dev, libtbb-dev")
  include(CPack)
endif()
