find_package(Threads REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
if(WIN32)
  list(FILTER library_sources EXCLUDE REGEX "/src/io/posix/[^/]*$")
else()
  list(FILTER library_sources EXCLUDE REGEX "/src/io/windows/[^/]*$")
endif()
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)

# The pictures' scripts and styles become string constants, named after their files. The modules of a folder become one
# script, named after the folder: they lose their imports and exports, so their top-level names must differ. Comments and
# indentation go too, since every picture carries them.
file(GLOB_RECURSE assets CONFIGURE_DEPENDS writers/assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(asset_names "")
foreach(asset IN LISTS assets)
  file(READ ${asset} content)
  string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "" content "\n${content}")
  string(REGEX REPLACE "\n(import | *// )[^\n]*" "" content "${content}")
  string(REGEX REPLACE "\n[ \n]*(export )?" "\n" content "${content}")
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR}/writers/assets ${asset})
  string(REGEX REPLACE "/[^.]*" "" name ${name})
  string(MAKE_C_IDENTIFIER ${name} name)
  list(APPEND asset_names ${name})
  # Compilers limit the length of a literal, so each file has its own.
  string(APPEND literals_of_${name} ".append(R\"asset(${content})asset\")\n")
endforeach()
list(REMOVE_DUPLICATES asset_names)
set(embedded "#include \"${CMAKE_CURRENT_SOURCE_DIR}/writers/assets.hpp\"\n")
foreach(name IN LISTS asset_names)
  string(APPEND embedded "const std::string t2s::assets::${name} = std::string()${literals_of_${name}};\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/assets.new "${embedded}")
file(COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/assets.new ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp ONLY_IF_DIFFERENT)

add_library(t2s STATIC ${library_sources} ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
target_include_directories(t2s PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(t2s PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(t2s PUBLIC t2s_dw t2s_fmt Threads::Threads
                          PRIVATE t2s_expat t2s_json t2s_protozero t2s_rapidjson t2s_re2 t2s_utfcpp
                                  t2s_xxhash t2s_zlib t2s_zstd)
target_compile_definitions(t2s PRIVATE TRACE2SPEEDSCOPE_VERSION="${PROJECT_VERSION}")
# These set macros for the headers of a library, which a neighbour in their unit may have included already.
set_source_files_properties(base/fingerprint_avx2.cpp base/format.cpp base/intern_table.cpp cli/arguments.cpp
                            cli/config.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The program asks the processor before it calls this file's code. GCC for Windows cannot align the stack for AVX.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(base/fingerprint_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(base/intern_table.cpp PROPERTIES COMPILE_DEFINITIONS T2S_AVX2)
endif()
if(T2S_VALIDATE OR T2S_SANITIZE)
  set_source_files_properties(model/validate.cpp PROPERTIES COMPILE_DEFINITIONS T2S_VALIDATE)
endif()

add_executable(trace2speedscope ${cli_sources})
target_link_libraries(trace2speedscope PRIVATE t2s t2s_cli11 t2s_toml)
if(T2S_STATIC AND NOT MSVC)
  target_link_options(trace2speedscope PRIVATE -static)
endif()

foreach(target t2s trace2speedscope)
  t2s_compile_by_folder(${target})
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
if(T2S_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC stops inlining once a large unit has grown by 40%, which would leave calls in the readers' innermost loops.
  target_compile_options(t2s PRIVATE $<$<CONFIG:Release>:--param=inline-unit-growth=200>)
endif()
if(NOT MSVC)
  # Options are parsed once: these templates are slow to optimise and gain nothing from it.
  target_compile_options(trace2speedscope PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
