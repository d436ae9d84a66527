cmake_minimum_required(VERSION 3.20)
project(guide C)

find_package(OpenCL REQUIRED)
find_program(CLINCH clinch REQUIRED)

# Gives `target` the header NAME.h for NAME.cl. Further arguments go to `clinch header`.
function(clinch_header target source)
  get_filename_component(source "${source}" ABSOLUTE)
  get_filename_component(name "${source}" NAME_WLE)
  set(header "${CMAKE_CURRENT_BINARY_DIR}/${name}.h")
  add_custom_command(OUTPUT "${header}" DEPENDS "${source}" "${CLINCH}" DEPFILE "${header}.d" VERBATIM
    COMMAND "${CLINCH}" header "${source}" -o "${header}" --depfile "${header}.d" ${ARGN})
  target_sources(${target} PRIVATE "${header}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

add_executable(guide guide.c)
target_link_libraries(guide OpenCL::OpenCL)
foreach(name shift particles lists sums)
  clinch_header(guide ../manual/kernels/${name}.cl)
endforeach()
