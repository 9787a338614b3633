cmake_minimum_required(VERSION 3.21)
project(trace2speedscope VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Converts .NET, Windows ETL and Linux perf traces to speedscope files and flame graphs")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(BUILD_TESTING "Build the tests" ON)
option(T2S_STRICT "Treat warnings in the product's source as errors" OFF)
option(T2S_STATIC "Link the program statically" OFF)
option(T2S_UNITY "Compile the sources of each folder as one unit" ON)
option(T2S_VALIDATE "Check the model after every stage; the sanitizers imply it" OFF)
set(T2S_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

# A fused multiply-add rounds differently, and outputs must not depend on the processor.
if(NOT MSVC)
  add_compile_options(-ffp-contract=off)
endif()

if(T2S_SANITIZE)
  add_compile_options(-fsanitize=${T2S_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${T2S_SANITIZE})
endif()

# Most of the compiler's time goes to the standard headers, so the sources of each folder are compiled as one unit.
function(t2s_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${T2S_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(group "${folder}" NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

add_subdirectory(third_party)
add_subdirectory(src)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(GNUInstallDirs)
install(TARGETS trace2speedscope)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES third_party/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME third-party.md)

# The program prints its own manual page and completions.
function(t2s_install_generated kind name folder)
  add_custom_command(OUTPUT generated/${kind}.txt DEPENDS trace2speedscope
                     COMMAND ${CMAKE_COMMAND} -E make_directory generated
                     COMMAND trace2speedscope --generate ${kind} > generated/${kind}.txt)
  add_custom_target(generate_${kind} ALL DEPENDS generated/${kind}.txt)
  install(FILES ${PROJECT_BINARY_DIR}/generated/${kind}.txt DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name})
endfunction()
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  t2s_install_generated(man trace2speedscope.1 man/man1)
  t2s_install_generated(bash trace2speedscope bash-completion/completions)
  t2s_install_generated(zsh _trace2speedscope zsh/vendor-completions)
  t2s_install_generated(fish trace2speedscope.fish fish/vendor_completions.d)
  t2s_install_generated(powershell trace2speedscope.ps1 trace2speedscope)
endif()
