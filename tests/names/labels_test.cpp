#include "support/catch.hpp"
#include "writers/clip_name.hpp"

namespace t2s::test {

TEST_CASE("a narrow label keeps the most telling word of a name", "[symbols]") {
  CHECK(clip_name("Shop.Orders+<LoadAsync>d__5.MoveNext", 10) == "LoadAsync…");
  CHECK(clip_name("Shop.Orders+<<Load>g__Retry|1_0>d.MoveNext", 15) == "Load>g__Retry|…");
  CHECK(clip_name("Shop.Orders.Checkout (lambda)", 18) == "…Checkout (lambda)");
  CHECK(clip_name("Shop.Orders.Checkout (lambda)", 9) == "Checkout…");
  CHECK(clip_name("Shop.Orders.Total.get", 6) == "Total…");
  CHECK(clip_name("Shop.Orders.get_Total", 10) == "…get_Total");
  CHECK(clip_name("Shop.AuthMiddleware.Invoke(int32)", 9) == "AuthMidd…");
  CHECK(clip_name("shop::Pricer<long>::operator()", 11) == "Pricer<…>:…");
  CHECK(clip_name("shop::pay::{lambda(int)#1}::operator()", 4) == "pay…");
  CHECK(clip_name("JS:handler /srv/shop/app.js:10:5", 8) == "handler…");
  CHECK(clip_name("libstdc++.so.6!?", 10) == "libstdc++…");
}

}  // namespace t2s::test
