find_package(Threads REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
if(WIN32)
  list(FILTER library_sources EXCLUDE REGEX "/src/io/posix/[^/]*$")
else()
  list(FILTER library_sources EXCLUDE REGEX "/src/io/windows/[^/]*$")
endif()
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)

add_library(t2s STATIC ${library_sources})
target_include_directories(t2s PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(t2s PUBLIC t2s_fmt Threads::Threads PRIVATE t2s_json t2s_minizip t2s_re2 t2s_xxhash t2s_zlib)
set_source_files_properties(pipeline/convert.cpp PROPERTIES COMPILE_DEFINITIONS
                            TRACE2SPEEDSCOPE_VERSION="${PROJECT_VERSION}")

add_executable(trace2speedscope ${cli_sources})
target_link_libraries(trace2speedscope PRIVATE t2s t2s_cli11 t2s_toml)
if(T2S_STATIC AND NOT MSVC)
  target_link_options(trace2speedscope PRIVATE -static)
endif()

foreach(target t2s trace2speedscope)
  if(MSVC)
    target_compile_options(${target} PRIVATE /utf-8 /W4)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra)
    if(T2S_STRICT)
      target_compile_options(${target} PRIVATE -Werror -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                             -Wold-style-cast -Wnon-virtual-dtor -Woverloaded-virtual -Wformat=2)
    endif()
  endif()
endforeach()
if(NOT MSVC)
  # Options are parsed once: these templates are slow to optimise and gain nothing from it.
  set_source_files_properties(${cli_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
endif()
