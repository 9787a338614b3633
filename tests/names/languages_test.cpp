#include "name_checks.hpp"

namespace t2s::test {

TEST_CASE("C and C++ names lose template arguments, tags and clone suffixes", "[symbols]") {
  check_names(FrameKind::native,
              {{"std::vector<int, std::allocator<int> >::push_back", "std::vector::push_back"},
               {"std::__cxx11::basic_string<char>::_M_replace", "std::basic_string::_M_replace"},
               {"shop::(anonymous namespace)::Ledger<long, (shop::Mode)0>::sum", "shop::Ledger::sum"},
               {"shop::label[abi:cxx11]", "shop::label"},
               {"for_ms<void (*)()>", "for_ms"},
               {"std::string std::operator+<char>(char, char const*)", "std::operator+"},
               {"char const (&std::forward<char const (&) [4]>(char const (&) [4])) [4]", "std::forward"},
               {"pay(int)::Row const& std::get<0ul>(int)", "std::get"},
               {"shop::Cart::pay() const::Row::sum(int)", "shop::Cart::pay::Row::sum"},
               {"unsigned long shop::run<int>(int) const [clone .isra.0]", "shop::run"},
               {"tcp_grow_window.isra.27.cold", "tcp_grow_window"},
               {"parse.llvm.1234567", "parse"},
               {"solve._omp_fn.2", "solve (parallel)"},
               {"pthread_mutex_lock@@GLIBC_2.2.5", "pthread_mutex_lock"},
               {"non-virtual thunk to shop::Cart::draw", "shop::Cart::draw"},
               {"shop::Cart<int>::operator<", "shop::Cart::operator<"},
               {"std::operator<< <std::char_traits<char> >", "std::operator<<"},
               {"shop::Pricer<long>::operator()", "shop::Pricer::operator()"},
               {"shop::Ptr<int>::operator->", "shop::Ptr::operator->"},
               {"shop::Id::operator std::vector<int>", "shop::Id::operator std::vector"},
               {"operator new[](unsigned long)", "operator new[]"},
               {"shop::pay(int)::{lambda(int)#7}::operator()", "shop::pay (lambda)"},
               {"main(int, char**)::<lambda()>::<lambda(int)>", "main (lambda)"},
               {"main::$_3::operator()", "main (lambda)"},
               {"shop::pay()::'lambda0'(int)::operator()(int) const", "shop::pay (lambda)"},
               {"`shop::pay'::`2'::<lambda_9f3a>::operator()", "shop::pay (lambda)"},
               {"`anonymous namespace'::Table<class Row>::find", "Table::find"},
               {"shop::Cart::`scalar deleting destructor'", "shop::Cart::~Cart"}});
}

TEST_CASE("C++ overloads differ in their signatures", "[symbols]") {
  CHECK(readable("shop::scale(int)").signature == "(int)");
  CHECK(readable("shop::Cart::operator()(double) const").signature == "(double) const");
  CHECK(readable("find(std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > const&)")
            .signature == "(std::string const&)");
  CHECK(readable_name({.name = "scale", .kind = FrameKind::native, .overload = "(double)"}).signature == "(double)");
  CHECK(readable("shop::scale(int)").merges);
  CHECK(readable("parse.cold").merges);
  CHECK_FALSE(readable("parse").merges);
}

TEST_CASE("Rust names lose generic arguments and hashes, in both manglings", "[symbols]") {
  check_names(
      FrameKind::native,
      {{"mill::grind::{{closure}}::h0123456789abcdef", "mill::grind (closure)"},
       {"_$LT$mill..Stone$LT$T$GT$$u20$as$u20$core..ops..Deref$GT$::run", "<mill::Stone as core::ops::Deref>::run"},
       {"_ZN4mill4main17h0123456789abcdefE", "mill::main"},
       {"<alloc::vec::Vec<u8>>::push", "alloc::vec::Vec::push"},
       {"core::ptr::drop_in_place::<mill::Stone>", "core::ptr::drop_in_place"},
       {"core::cmp::_<impl core::cmp::Ord for i32>::cmp", "core::cmp::<impl core::cmp::Ord for i32>::cmp"},
       {"mill::main::{closure#1}", "mill::main (closure)"},
       {"<mill::main::{closure#0} as core::ops::FnOnce<()>>::call_once", "mill::main (closure)"},
       {"_RNvCs1234_4mill4main", "mill::main"},
       {"_RNCNvCs1234_4mill4mains_0B3_", "mill::main (closure)"},
       {"_RINvCs1234_4mill5grindRShKj8_EB2_.llvm.123", "mill::grind"},
       {"_RNvMCs1234_4millINtB2_5StonemE3run", "mill::Stone::run"},
       {"_RNvXs_Cs1234_4millINtB4_5StonemENtB4_4Turn3run", "<mill::Stone as mill::Turn>::run"},
       {"_RNvXCs1234_4millTRehENtB2_4Turn3run", "<(&str, u8) as mill::Turn>::run"},
       {"_RTC_CheckEsp", "_RTC_CheckEsp"},
       {"_RNvB_4loop", "_RNvB_4loop"}});
}

TEST_CASE("Java names lose return types, descriptors and the addresses of lambdas", "[symbols]") {
  check_names(FrameKind::jit, {{"Lshop/Cart;.total(ILjava/lang/String;)J", "shop.Cart.total"},
                               {"Lshop/Cart$Line;::total", "shop.Cart.Line.total"},
                               {"Lshop/Cart:::total", "shop.Cart.total"},
                               {"shop/Cart.total", "shop.Cart.total"},
                               {"long[] shop.Cart.total(int)", "shop.Cart.total"},
                               {"shop/Cart.<init>", "shop.Cart.Cart"},
                               {"shop.Cart.<clinit>", "shop.Cart.Cart (static)"},
                               {"shop/Cart.lambda$total$3", "shop.Cart.total (lambda)"},
                               {"shop.Cart$$Lambda$14/0x0000000800c01234.apply", "shop.Cart (lambda)"},
                               {"void shop.Cart$$Lambda/0x00007f1.run()", "shop.Cart (lambda)"},
                               {"shop.CartKt.total$lambda$0", "shop.CartKt.total (lambda)"},
                               {"shop.Cart$.$anonfun$total$1", "shop.Cart.total (lambda)"},
                               {"jdk/proxy2/$Proxy41.find", "jdk.proxy2.Proxy.find (generated)"},
                               {"shop/Cart$2.run", "shop.Cart.(anonymous class).run"}});
  CHECK(readable("Lshop/Cart;.total([ILjava/lang/String;)J").signature == "(int[], java.lang.String)");
  CHECK(readable("shop/Cart$1.run").column < readable("shop/Cart$2.run").column);
  CHECK_FALSE(readable("shop/Cart$2.run").merges);
}

TEST_CASE("Go names lose type arguments and the numbers of closures", "[symbols]") {
  check_names(FrameKind::native,
              {{"example.com/shop.(*Cart[go.shape.int]).Total.func1.2", "example.com/shop.(*Cart).Total (closure)"},
               {"slices.Sort[go.shape.[]example.com/shop.Id]", "slices.Sort"},
               {"main.serve.gowrap2", "main.serve (closure)"},
               {"main.glob..func3", "main (closure)"},
               {"main.func1", "main.func1"},
               {"main.init.0", "main.init"},
               {"net/http.(*Server).Serve-fm", "net/http.(*Server).Serve"},
               {"runtime.goexit.abi0", "runtime.goexit"}});
}

TEST_CASE("the name of a script's function loses its position", "[symbols]") {
  check_names(FrameKind::jit, {{"JS:*handler /srv/my shop/app.js:10:5", "handler"},
                               {"JS: /srv/app.js:1:64", "(anonymous)"},
                               {"LazyCompile:~get total node:fs:3", "get total"},
                               {"render (C:\\shop\\app.js:3:9)", "render"},
                               {"py::Cart.get_total:/srv/x.py", "Cart.get_total"},
                               {"py::run.<locals>.<lambda>:/srv/x.py", "run (lambda)"},
                               {"run (shop/x.py:12)", "run"},
                               {"/srv/x.py:run:12", "run"},
                               {"save! - models/order.rb:12", "save!"},
                               {"block (2 levels) in save - order.rb:3", "save (block)"},
                               {"/var/www/index.php", "index.php"},
                               {"Cart->total", "Cart->total"},
                               {"{main}", "{main}"},
                               {"GET /orders/{id}", "GET /orders/{id}"},
                               {"Parse (step 2)", "Parse (step 2)"}});
  const ReadableName handler = readable("JS:handler /srv/my shop/app.js:10:5");
  CHECK(handler.file == "/srv/my shop/app.js");
  CHECK(handler.line == 10);
  CHECK(handler.column == 5);
  CHECK_FALSE(handler.merges);
  // py-spy writes the line being run, which must not split the function.
  CHECK(readable("run (shop/x.py:12)").file == "shop/x.py");
  CHECK(readable("run (shop/x.py:12)").line == 0);
}

}  // namespace t2s::test
