# What the tests, the fuzzer and the benchmark share. It needs no test framework.
file(GLOB builder_sources CONFIGURE_DEPENDS fuzz/*.cpp support/*.cpp)
list(FILTER builder_sources EXCLUDE REGEX "/(fuzzer|main|sandbox)\\.cpp$")
add_library(t2s_builders STATIC ${builder_sources})
target_include_directories(t2s_builders PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(t2s_builders PUBLIC t2s t2s_json t2s_protozero t2s_zlib t2s_zstd)
t2s_compile_by_folder(t2s_builders)

add_executable(make_etl EXCLUDE_FROM_ALL bench/make_etl.cpp)
target_link_libraries(make_etl PRIVATE t2s_builders)

add_executable(make_perf_text EXCLUDE_FROM_ALL bench/make_perf_text.cpp)
target_link_libraries(make_perf_text PRIVATE t2s)

add_executable(make_samples EXCLUDE_FROM_ALL bench/make_samples.cpp)
target_link_libraries(make_samples PRIVATE t2s_builders)

add_executable(make_traces EXCLUDE_FROM_ALL browser/make_traces.cpp)
target_link_libraries(make_traces PRIVATE t2s_builders)

add_executable(print_calls EXCLUDE_FROM_ALL end_to_end/print_calls.cpp)
target_include_directories(print_calls PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(print_calls PRIVATE t2s)

add_executable(sample_every_byte EXCLUDE_FROM_ALL end_to_end/sample_every_byte.cpp)
target_link_libraries(sample_every_byte PRIVATE t2s_builders)

add_executable(fixed_work EXCLUDE_FROM_ALL bench/fixed_work.cpp)
target_compile_options(fixed_work PRIVATE -O1 -fno-omit-frame-pointer)

add_executable(native_workload EXCLUDE_FROM_ALL workloads/native/workload.cpp)
target_compile_options(native_workload PRIVATE -O1 -fno-omit-frame-pointer -fno-optimize-sibling-calls)
find_package(Threads REQUIRED)
target_link_libraries(native_workload PRIVATE Threads::Threads)

# Only clang can link it; scripts/fuzz builds it.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE t2s_builders)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(WARNING "Catch2 was not found, so the tests are not built. scripts/test installs it.")
  return()
endif()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(t2s_tests ${test_sources} support/main.cpp support/sandbox.cpp)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(t2s_tests PRIVATE t2s_builders Catch2::Catch2)
target_compile_definitions(t2s_tests PRIVATE T2S_PROGRAM="$<TARGET_FILE:trace2speedscope>"
                                             T2S_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising assertions costs far more time than it saves.
target_compile_options(t2s_tests PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
add_dependencies(t2s_tests trace2speedscope)
t2s_compile_by_folder(t2s_tests)

set(areas base io model symbols nettrace etl async perf imports profilers transforms views writers report check record
          pipeline cli damage corpus)
foreach(area ${areas})
  add_test(NAME ${area} COMMAND t2s_tests "[${area}]")
  set_tests_properties(${area} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "No test cases matched")
endforeach()
set_tests_properties(corpus PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: set T2S_CORPUS")

# A test whose tag is not in the list above would never run.
list(JOIN areas "]~[" outside_areas)
add_test(NAME no_other_area COMMAND t2s_tests "~[${outside_areas}]")
set_tests_properties(no_other_area PROPERTIES PASS_REGULAR_EXPRESSION "No test cases matched")
