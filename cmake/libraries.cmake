# gradus::gradus is autograd/, nn/ and transformer/. gradus::text is text/, and alone needs ICU.
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(OpenBLAS REQUIRED)
find_package(Threads REQUIRED)
find_path(xsimd_INCLUDE_DIR xsimd/xsimd.hpp REQUIRED) # Debian 12's xsimd target does not link
find_package(TBB CONFIG QUIET)
find_package(ICU QUIET COMPONENTS uc i18n data)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS autograd/*.cpp nn/*.cpp transformer/*.cpp)
add_library(gradus STATIC ${sources})
add_library(gradus::gradus ALIAS gradus)
gradus_compile_by_folder(gradus)
target_compile_features(gradus PUBLIC cxx_std_20)
target_compile_definitions(gradus PRIVATE GRADUS_LIBRARY)
# fmt optimises its own functions even at -O0. Their location lists make gdb take the whole file for
# optimised, and stop before a function has stored its arguments, which then print as garbage.
target_compile_options(gradus PUBLIC
  $<$<AND:$<CONFIG:Debug>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-fno-var-tracking>)
target_include_directories(gradus PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/gradus>)
target_include_directories(gradus SYSTEM PRIVATE ${xsimd_INCLUDE_DIR})
target_link_libraries(gradus
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE OpenBLAS::OpenBLAS $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS autograd/kernels/*.cpp)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS "${kernel_flags}")

if(TBB_FOUND)
  target_link_libraries(gradus PRIVATE TBB::tbb)
  target_compile_definitions(gradus PRIVATE GRADUS_TBB)
else()
  message(STATUS "Gradus: oneTBB was not found, so everything will run on one core")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS text/*.cpp)
if(ICU_FOUND AND sources)
  add_library(gradus_text STATIC ${sources})
  add_library(gradus::text ALIAS gradus_text)
  gradus_compile_by_folder(gradus_text)
  set_target_properties(gradus_text PROPERTIES EXPORT_NAME text)
  target_link_libraries(gradus_text
    PUBLIC gradus
    PRIVATE ICU::i18n ICU::uc ICU::data $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
endif()
