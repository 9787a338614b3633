#include "trace2speedscope/model/origin.hpp"

#include <initializer_list>
#include <string_view>

#include "support/catch.hpp"

namespace t2s::test {
namespace {

// Each name is tried in the application's own module, and as folded stacks give it.
void check_origins(Origin expected, FrameKind kind, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    CAPTURE(name);
    CHECK(origin_of({name, {}, "shop", kind}) == expected);
    CHECK(origin_of({name}) == expected);
  }
}

Origin origin_of_file(std::string_view file) { return origin_of({.name = "run", .file = file}); }

}  // namespace

TEST_CASE("the standard libraries are not the application, even inside its module", "[symbols]") {
  check_origins(
      Origin::standard_library, FrameKind::native,
      {"std::vector<shop::Item>::push_back", "void std::sort<shop::Item*>(shop::Item*)", "__gnu_cxx::__ops::f",
       "operator new(unsigned long)", "core::ptr::drop_in_place<shop::Cart>", "alloc::raw_vec::finish_grow",
       "<alloc::vec::Vec<shop::Item> as core::ops::Drop>::drop", "<&T as core::fmt::Debug>::fmt",
       "<alloc::vec::Vec<u8>>::push", "_$LT$core..str..Chars$u20$as$u20$core..iter..Iterator$GT$::next",
       "_RINvNtCs12_4core3ptr13drop_in_placeNtCs34_4shop4CartEBC_", "net/http.(*conn).serve", "sort.Slice.func1"});
  check_origins(
      Origin::standard_library, FrameKind::jit,
      {"Ljava/util/ArrayList;.add(Ljava/lang/Object;)Z", "sun/nio/ch/Net.poll", "int java.lang.String.hashCode()",
       "jdk.internal.misc.Unsafe.park", "py::loads:/usr/lib/python3.11/json/__init__.py", "run (threading.py:975)"});
  check_origins(Origin::native_library, FrameKind::inlined,
                {"__memcpy_avx_unaligned_erms", "_int_malloc", "memcpy@plt"});
  CHECK(origin_of({"genunix`open"}) == Origin::kernel);
}

TEST_CASE("the runtimes and their stubs are not the application", "[symbols]") {
  check_origins(Origin::runtime, FrameKind::native,
                {"runtime.mallocgc", "v8::internal::Heap::Scavenge", "_PyEval_EvalFrameDefault"});
  check_origins(Origin::runtime, FrameKind::jit, {"JS:readFileSync node:fs:441:22", "Builtin:ArrayMap", "Interpreter"});
  check_origins(Origin::runtime, FrameKind::managed, {"dynamicClass.lambda_method3", "dynamicClass.IL_STUB_PInvoke"});
}

TEST_CASE("code that only resembles a library's is the application's", "[symbols]") {
  check_origins(Origin::application, FrameKind::native,
                {"<shop::Cart as core::fmt::Debug>::fmt", "<alloc::vec::Vec<u8> as shop::Priced>::price",
                 "<shop::Cart>::new", "_RNvXCs34_4shopNtB2_4CartNtNtCs12_4core3fmt5Debug3fmt",
                 "std::vector<int> shop::ids<int>(int)", "core::Engine::run", "shop::sort<std::less<int> >",
                 "sort.part.0", "main.main", "example.com/shop/log.Info", "__solver_MOD_step", "freeze"});
  check_origins(Origin::application, FrameKind::jit,
                {"io/shop/Channel.read", "io.shop.Channel.read", "java.util.List shop.Cart.items()",
                 "__init__ (cart.py:3)", "JS:total /srv/app.js:1:2", "index.js"});
  CHECK(origin_of({"Microsoft.Contoso.Job.Run", "()", "Shop", FrameKind::managed}) == Origin::application);
}

TEST_CASE("code in the folder of a package manager is a package's", "[symbols]") {
  check_origins(
      Origin::package, FrameKind::jit,
      {"JS:handle /srv/node_modules/express/router.js:1:2", "py::get:/usr/lib/python3.11/site-packages/flask/app.py"});
  CHECK(origin_of_file("/home/a/.cargo/registry/src/index/serde-1.0/src/de.rs") == Origin::package);
  CHECK(origin_of_file("/home/a/go/pkg/mod/example.com/x@v1/x.go") == Origin::package);
  CHECK(origin_of_file("/usr/include/c++/12/bits/stl_algo.h") == Origin::standard_library);
  CHECK(origin_of_file("/home/a/my_node_modules/x.js") == Origin::application);
  CHECK(origin_of({.name = "Dapper.SqlMapper.Query",
                   .module = "Dapper",
                   .kind = FrameKind::managed,
                   .module_path = R"(C:\Users\a\.NuGet\Packages\dapper\2.1\Dapper.dll)"}) == Origin::package);
}

}  // namespace t2s::test
