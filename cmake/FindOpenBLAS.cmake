# Defines OpenBLAS::OpenBLAS. Packagers ship OpenBLAS's own CMake file in several incompatible
# forms, or not at all, and FindBLAS does not look for headers.
set(homebrew /opt/homebrew/opt/openblas /usr/local/opt/openblas)
find_path(OpenBLAS_INCLUDE_DIR openblas_config.h PATHS ${homebrew} PATH_SUFFIXES
          openblas openblas-pthread openblas-openmp include)
# Fedora's libopenblas is the serial flavour, which two threads may not call at once.
find_library(OpenBLAS_LIBRARY NAMES openblasp openblas NAMES_PER_DIR PATHS ${homebrew}
             PATH_SUFFIXES lib)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenBLAS REQUIRED_VARS OpenBLAS_LIBRARY OpenBLAS_INCLUDE_DIR)

if(OpenBLAS_FOUND AND NOT TARGET OpenBLAS::OpenBLAS)
  add_library(OpenBLAS::OpenBLAS UNKNOWN IMPORTED)
  set_target_properties(OpenBLAS::OpenBLAS PROPERTIES
    IMPORTED_LOCATION ${OpenBLAS_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${OpenBLAS_INCLUDE_DIR})
endif()
