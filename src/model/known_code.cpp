#include "known_code.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>
#include <vector>

#include "trace2speedscope/base/text.hpp"

namespace t2s::known_code {
namespace {

// A row lists patterns, divided by blanks. A final * matches any ending, and a ? stands for a blank. The first row that
// matches decides.
struct OriginRow {
  Origin origin;
  std::string_view patterns;
};

// Every distinct frame is looked up, so the patterns are grouped by their first byte.
class OriginTable {
 public:
  OriginTable(std::initializer_list<OriginRow> rows) {
    for (OriginRow row : rows) {
      while (!row.patterns.empty()) {
        std::string_view text = take_word(row.patterns);
        const bool is_prefix = remove_suffix(text, "*");
        by_first_byte_[static_cast<unsigned char>(text.front())].push_back(
            {replace_all(text, "?", " "), is_prefix, row.origin});
      }
    }
  }

  [[nodiscard]] std::optional<Origin> find(std::string_view text) const {
    if (text.empty()) return std::nullopt;
    for (const Entry& entry : by_first_byte_[static_cast<unsigned char>(text.front())]) {
      if (entry.is_prefix ? text.starts_with(entry.text) : text == entry.text) return entry.origin;
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    std::string text;
    bool is_prefix;
    Origin origin;
  };
  std::array<std::vector<Entry>, 256> by_first_byte_;
};

}  // namespace

std::optional<Origin> origin_of_module(std::string_view module) {
  static const OriginTable modules{
      {Origin::kernel, "kernel.kallsyms vmlinux* ntoskrnl hal unix genunix"},
      {Origin::runtime,
       "clr clrjit coreclr clrgc* mscoree mscoreei mscorwks hostfxr hostpolicy dotnet libcoreclr.* libclrjit.* "
       "libclrgc* libhostfxr.* libhostpolicy.* libsystem.* mono-sgen libmonosgen*"},
      {Origin::runtime,
       "libjvm.* libjava.* libjli.* libnio.* libjimage.* libnet.so libzip.so java jvm libasyncprofiler*"},
      {Origin::runtime, "node libnode.* libv8* python python2* python3* libpython* ruby libruby* php php-fpm* libphp*"},
      {Origin::dotnet_library,
       "system system.* microsoft.* mscorlib mscorlib.ni netstandard fsharp.core windowsbase* presentationcore* "
       "presentationframework*"},
      {Origin::native_library,
       "libc libc.* libc-* libm.* libm-* libpthread* libdl* librt.* librt-* libstdc++* libc++* libgcc_s* libgomp* ld-* "
       "vdso"},
      {Origin::native_library,
       "libsystem_* libdispatch* libdyld* dyld libobjc.* libswift* corefoundation foundation cfnetwork appkit uikit "
       "uikitcore hitoolbox swiftui quartzcore coregraphics"},
      {Origin::native_library, "ntdll kernel32 kernelbase ucrtbase* msvcrt msvcp* vcruntime* user32 win32u wow64*"},
      {Origin::standard_library, "libstd-*"},
  };
  return modules.find(module);
}

std::optional<Origin> origin_of_name(std::string_view name) {
  static const OriginTable names{
      // Compilers give these reserved names to code that the application wrote.
      {Origin::application, "__static_initialization* __cxx_global_var_init* __pyx_p* __pyx_f_* __omp_outlined*"},
      // .NET's stubs and compiled expressions, and NativeAOT, which links the runtime into the program.
      {Origin::runtime, "dynamicClass.lambda_method* dynamicClass.IL_STUB_* dynamicClass.InvokeStub_* stub?* stub<*"},
      {Origin::runtime, "Rhp* WKS::* SVR::*"},
      {Origin::dotnet_library,
       "S_P_CoreLib_* System_Private_* System_Collections_* System_Linq_* System_Text_* dynamicClass.Regex*"},
      // C++, with the mangled names that folded stacks may hold.
      {Origin::standard_library,
       "std::* __gnu_cxx::* __cxxabiv1::* stdext::* operator?new* operator?delete* _M_* _S_* __invoke* _ZSt* _ZNSt* "
       "_ZNKSt* _ZN9__gnu_cxx* _ZNK9__gnu_cxx*"},
      // Rust
      {Origin::standard_library,
       "hashbrown::* compiler_builtins::* __rust_* __rustc::* __rdl_* rust_begin_unwind _ZN3std* _ZN4core* _ZN5alloc*"},
      // Go
      {Origin::runtime,
       "runtime.* runtime/internal/* internal/runtime/* gogo gosave_systemstack_switch aeshashbody memeqbody cmpbody "
       "indexbytebody"},
      {Origin::package, "golang.org/x/* google.golang.org/*"},
      // Java
      {Origin::standard_library,
       "java.* javax.* jdk.* sun.* com.sun.* kotlin.* kotlinx.* scala.* groovy.* clojure.lang.*"},
      {Origin::package,
       "org.springframework.* org.hibernate.* org.eclipse.jetty.* org.apache.catalina.* org.apache.tomcat.* "
       "org.apache.coyote.* org.apache.commons.* org.apache.http.* org.apache.logging.* org.apache.kafka.clients.* "
       "org.apache.kafka.common.* org.slf4j.* org.junit.* org.openjdk.jmh.* org.postgresql.* ch.qos.logback.* "
       "com.fasterxml.* com.google.common.* com.google.gson.* com.google.protobuf.* com.mysql.* com.zaxxer.* "
       "io.netty.* io.grpc.* io.opentelemetry.* io.micrometer.* reactor.core.* jakarta.* datadog.trace.* "
       "one.profiler.*"},
      {Origin::runtime,
       "Interpreter call_stub vtable?* itable?* StubRoutines* I2C/C2I* C1?Runtime?* C2?Runtime?* Shared?Runtime?* "
       "_new_instance_Java _new_array_Java _new_array_nozero_Java _multianewarray* _complete_monitor_locking_Java "
       "g1_pre_barrier_slow g1_post_barrier_slow"},
      // V8 and Node.js
      {Origin::runtime,
       "v8::* node::* Builtins_* Builtin:* BytecodeHandler:* Stub:* Handler:0x* RegExp:* (garbage?collector) "
       "(program)"},
      // CPython
      {Origin::runtime, "_Py* Py_* PyEval_* PyObject_* PyRun_* PyVectorcall_* pymain_* py_trampoline_evaluator"},
      // The C library, where it is inlined or linked into the program.
      {Origin::native_library,
       "_start _IO_* _Unwind_* _dl_* _int_malloc _int_free* _int_realloc malloc calloc realloc free cfree sysmalloc* "
       "malloc_consolidate tcache_* unlink_chunk* checked_request2size memcpy memmove memset memcmp memchr strlen "
       "strcmp strncmp strcpy strchr start_thread clone3 pthread_* futex_wait futex_wake lll_* call_init"},
  };
  return names.find(name);
}

std::optional<Origin> origin_of_path(std::string_view path) {
  // These match from the start of any folder's name in the path.
  static const OriginTable folders{
      {Origin::package,
       ".nuget/packages/* nugetfallbackfolder/* node_modules/* .yarn/cache/* site-packages/* dist-packages/* "
       ".cargo/registry/* .cargo/git/* cargo/registry/* pkg/mod/* .m2/repository/* .gradle/caches/* ruby/gems/* .gem/* "
       "vendor/bundle/* vcpkg_installed/* .conan/* .conan2/*"},
      {Origin::standard_library,
       "include/c++/* tools/msvc/* rustlib/src/* library/core/src/* library/alloc/src/* library/std/src/* "
       "usr/local/go/src/* usr/lib/go/* usr/lib/go-* libexec/src/* golang.org/toolchain@* lib/python2* lib/python3* "
       "lib64/python3* lib/ruby/*"},
      {Origin::native_library,
       "usr/include/* sysdeps/* system/library/frameworks/* system/library/privateframeworks/*"},
  };
  // These match only from the start of the path. py-spy gives a file's path from the folder in which Python found it.
  static const OriginTable roots{
      {Origin::runtime,
       "node:* internal/modules/* internal/process/* internal/bootstrap/* internal/main/* internal/timers.js "
       "<internal:*"},
      {Origin::standard_library,
       "/rustc/* <frozen?* threading.py* runpy.py* selectors.py* socketserver.py* asyncio/* concurrent/futures/* "
       "multiprocessing/* importlib/*"},
  };
  if (path.empty()) return std::nullopt;
  std::string lower = to_lower(path);
  std::replace(lower.begin(), lower.end(), '\\', '/');
  // The innermost folder decides, since `site-packages` lies inside Python's own library.
  std::optional<Origin> origin = roots.find(lower);
  for (std::string_view rest = lower; !rest.empty(); take_until(rest, '/')) {
    if (const auto found = folders.find(rest)) origin = found;
  }
  // Go's -trimpath leaves a dependency only its version to be known by: `example.com/shop@v1.2.0/cart.go`.
  if (!origin && lower.ends_with(".go") && contains(lower, "@v")) return Origin::package;
  return origin;
}

bool is_go_standard_package(std::string_view root) {
  static const OriginTable packages{{Origin::standard_library,
                                     "archive bufio bytes cmp compress container context crypto database debug embed "
                                     "encoding errors expvar flag fmt go "
                                     "hash html image index internal io iter log maps math mime net os path reflect "
                                     "regexp runtime slices sort strconv "
                                     "strings sync syscall testing text time unicode unique vendor weak"}};
  return packages.find(root).has_value();
}

bool is_rust_core_module(std::string_view name) {
  static const OriginTable modules{{Origin::standard_library,
                                    "alloc any array ascii bool borrow boxed cell char clone cmp collections convert "
                                    "core_arch default error f32 f64 ffi "
                                    "fmt future hash hint intrinsics iter marker mem net num ops option panic "
                                    "panicking pin ptr raw_vec rc result slice "
                                    "str string sync task time tuple ub_checks unicode vec"}};
  return modules.find(name).has_value();
}

}  // namespace t2s::known_code
